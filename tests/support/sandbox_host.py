"""Owns a sandbox on behalf of a test that needs it under another user, environment or installation.

Reads pickled (method, arguments) from standard input, and writes each result or exception back.
"""

import pickle
import sys
import threading

from grading.sandbox import Sandbox, SandboxFailure


class SandboxHost(Sandbox):
    def start(self, job):
        threading.Thread(target=self.run, args=[job], daemon=True).start()


with SandboxHost(hidden_paths=sys.argv[1:]) as sandbox:
    while sys.stdin.buffer.peek():
        method, arguments = pickle.load(sys.stdin.buffer)
        try:
            result = getattr(sandbox, method)(*arguments)
        except SandboxFailure as failure:
            result = failure
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()
