import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
lazy import pyseccomp

from grading.sandbox import Job, Limits, Sandbox, SandboxFailure, SandboxUnavailable
from tests.support.sandbox import CHECKOUT, HostedSandbox, find_child_with_file, wait_until

SLEEPING_JOB = Job("python", "import time\nopen('asleep', 'w')\ntime.sleep(60)", limits=Limits(seconds=60))


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.needs("sandbox")
def test_a_server_that_dies_kills_its_children_and_is_replaced(sandbox):
    with ThreadPoolExecutor() as threads:
        pending = threads.submit(sandbox.run, SLEEPING_JOB)
        child = find_child_with_file(os.getpid(), "asleep")
        temp_directory = Path(child.cwd())
        child.parent().kill()
        with pytest.raises(SandboxFailure):
            pending.result()
    wait_until(lambda: has_exited(child))
    assert sandbox.run(Job("python", "6 * 7")).output == "42\n"
    assert not temp_directory.parent.exists()


@pytest.mark.needs("sandbox")
def test_a_job_succeeds_after_idle_children_died(sandbox):
    parent, temp_directory = sandbox.run(Job("python", "import os\nprint(os.getppid(), os.getcwd())")).output.split(
        maxsplit=1
    )
    wait_until(lambda: not Path(temp_directory.strip()).exists())
    server = psutil.Process(int(parent))
    wait_until(lambda: len(server.children()) == 2)
    for idle_child in server.children():
        idle_child.kill()
    assert [run.output for run in sandbox.run_together([Job("python", "6 * 7")] * 2)] == ["42\n"] * 2


@pytest.mark.needs("sandbox")
def test_waiting_for_a_core_is_not_counted(sandbox):
    core = min(os.sched_getaffinity(0))
    code = """
import os, time
open("computing", "w")
while len(os.sched_getaffinity(0)) > 1: pass
start = time.monotonic()
while time.monotonic() < start + 1.5: pass
"""
    with ThreadPoolExecutor() as threads, psutil.Popen([sys.executable, "-c", "while True: pass"]) as busy_process:
        try:
            busy_process.cpu_affinity([core])
            pending = threads.submit(sandbox.run, Job("python", code, limits=Limits(seconds=1)))
            find_child_with_file(os.getpid(), "computing").cpu_affinity([core])
            assert pending.result().ending == "finished"
        finally:
            busy_process.kill()


@pytest.mark.needs("sandbox")
def test_an_installed_site_hides_its_own_packages_and_leaves_no_process(tmp_path):
    packages = tmp_path / "site-packages"
    shutil.copytree(CHECKOUT / "grading", packages / "grading")
    for name in ("fixtures/exercises.yaml", "data/secret-key", "neighbour/__init__.py"):
        (packages / name).parent.mkdir()
        (packages / name).write_text("print('read')")
    (packages / "link").symlink_to(packages / "data")
    with HostedSandbox([packages / "data"], packages=packages) as site:
        assert site.run(Job("python", "import neighbour")).output == "read\n"
        for name in ("fixtures/exercises.yaml", "data/secret-key", "link/secret-key", "grading/__init__.py"):
            assert "PermissionError" in site.run(Job("python", f"open('{packages / name}')")).detail
        site.send("start", SLEEPING_JOB)
        child = find_child_with_file(site.process.pid, "asleep")
        server, temp_directory = child.parent(), Path(child.cwd())
        site.process.kill()
        wait_until(lambda: has_exited(child) and has_exited(server))
        assert not temp_directory.parent.exists()


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [("landlock_create_ruleset", errno.ENOSYS, "Landlock"), ("landlock_restrict_self", 0, "self-test")],
    ids=["a kernel without Landlock", "a kernel that only pretends"],
)
def test_no_code_runs_unless_it_is_confined(call, error, reason):
    kernel = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    kernel.add_rule(pyseccomp.ERRNO(error), call)
    with HostedSandbox(preexec_fn=kernel.load) as site, pytest.raises(SandboxUnavailable, match=reason) as raised:
        site.run(Job("python", "1"))
    assert raised.value.cause == "no-confinement"


def test_an_unsupported_platform_reports_its_cause(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Sandbox() as sandbox:
        assert {(state.ready, state.cause) for state in sandbox.state().values()} == {(False, "not-linux")}
        with pytest.raises(SandboxUnavailable, match="only on Linux"):
            sandbox.run(Job("python", "1"))


@pytest.mark.needs("sandbox")
def test_without_r_the_state_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Sandbox() as sandbox:
        state = sandbox.state(["r"])["r"]
    assert (state.ready, state.cause) == (False, "not-installed")
    assert "apt install r-base-core" in state.mend


def test_a_closed_sandbox_fails_with_sandbox_failure():
    with Sandbox() as sandbox:
        pass
    with pytest.raises(SandboxFailure, match="closed"):
        sandbox.run(Job("python", "1"))


@pytest.mark.needs("sandbox")
def test_prepare_memory_for_fork_leaves_the_permissions_of_library_mappings_alone():
    program = """
import psutil
from grading.sandbox.inside.memory import prepare_memory_for_fork

def get_library_mappings():
    return {(m.addr, m.perms) for m in psutil.Process().memory_maps(grouped=False) if ".so" in m.path}

before = get_library_mappings()
prepare_memory_for_fork()
assert before and get_library_mappings() == before
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"PYTHONMALLOC": "malloc"}, check=True, timeout=60)
