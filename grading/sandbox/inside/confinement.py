"""Irreversibly restricts a process to computing, reading libraries and writing in one directory."""

import contextlib
import ctypes
import os
import resource
import signal
import struct
from collections.abc import Iterable
from pathlib import Path

from landlock import FSAccess, Ruleset, landlock_abi_version

from .read_access import ReadablePaths
from .runtime import RuntimeUnavailableError

PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8
CAPABILITY_VERSION_3 = 0x20080522
NICENESS = 10
SLICE_NANOSECONDS = 30_000_000
# sched_attr: size, policy, flags, nice, priority, runtime, deadline, period
SCHED_ATTR = struct.Struct("IIQiIQQQ")
READ = FSAccess.READ_FILE | FSAccess.READ_DIR

Rule = tuple[Path, FSAccess]

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]


def check_kernel() -> None:
    try:
        landlock_abi_version()
    except (OSError, ValueError) as error:  # The library fails to parse some kernel versions in its error message.
        raise RuntimeUnavailableError(
            "no-confinement",
            "This kernel does not offer Landlock, which keeps learners' code from the site's files.",
            "Use Linux 5.13 or newer with landlock in its lsm= list; in a container, allow the landlock system calls.",
        ) from error
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError as error:
        raise RuntimeUnavailableError(
            "no-confinement",
            "libseccomp, which keeps learners' code from the network, is not installed.",
            "Install it (apt install libseccomp2) and restart Fitmark.",
        ) from error


def _check_errno(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _make_read_rules(paths: Iterable[Path]) -> list[Rule]:
    return [(path, READ if path.is_dir() else FSAccess.READ_FILE) for path in paths]


def _apply_ruleset(handled_access: FSAccess, rules: Iterable[Rule]) -> None:
    """Add a Landlock layer and set no_new_privs. An access must be allowed by every layer."""
    # The library does not reset errno, and would report a stale value.
    ctypes.set_errno(0)
    ruleset = Ruleset(handled_access)
    for path, access in rules:
        with contextlib.suppress(FileNotFoundError):
            ruleset.allow(path, rules=access)
    ruleset.apply()
    os.close(ruleset._fd)


class Confinement:
    """Created once in the server, and entered by each child while it is single-threaded.

    Excluding the hidden paths can take hundreds of rules, too slow to add in each child. The constructor therefore
    applies them to the server itself, and the children inherit them.
    """

    def __init__(self, readable: ReadablePaths, temp_root: Path) -> None:
        from .syscalls import SCHED_SETATTR, compile_filter

        self._sched_setattr = SCHED_SETATTR
        program = compile_filter()
        self._program = ctypes.create_string_buffer(program)
        self._filter = struct.pack("HP", len(program) // BPF_INSTRUCTION_BYTES, ctypes.addressof(self._program))
        self._handled_access = FSAccess.all()
        write = FSAccess.WRITE_FILE | (FSAccess.TRUNCATE & self._handled_access)
        # Without deletion or subdirectories, one directory listing shows all the disk space that a run uses.
        self._temp_directory_access = READ | write | FSAccess.MAKE_REG
        self._rules = [*_make_read_rules(readable.roots), (Path(os.devnull), FSAccess.READ_FILE | write)]
        server_reads = _make_read_rules([*readable.allowed, temp_root, Path("/proc"), Path(os.devnull)])
        _apply_ruleset(READ, [*server_reads, *((path, FSAccess.READ_DIR) for path in readable.listable)])

    def enter(self, temp_directory: str, server_pid: int) -> None:
        self._lower_priority()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _apply_ruleset(self._handled_access, [*self._rules, (Path(temp_directory), self._temp_directory_access)])
        _check_errno(_libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)))
        _check_errno(_libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, None, 0, 0))
        if os.getppid() != server_pid:
            raise ProcessLookupError("The server exited before the child set PR_SET_PDEATHSIG.")
        _check_errno(_libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._filter, 0, 0))

    def _lower_priority(self) -> None:
        """From Linux 6.12, a long time slice lets web requests preempt a run, and stops other runs from doing so."""
        attributes = SCHED_ATTR.pack(SCHED_ATTR.size, os.SCHED_OTHER, 0, os.nice(NICENESS), 0, SLICE_NANOSECONDS, 0, 0)
        _libc.syscall(self._sched_setattr, 0, attributes, 0)
