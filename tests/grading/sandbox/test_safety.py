"""Each test targets a file, listener or process that it created, and that the sandbox's owner could access."""

import json
import os
import select
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from grading.sandbox import Job, Limits
from tests.support.sandbox import CHECKOUT, HostedSandbox, find_child_with_file, get_unprivileged_user_options

SECRET = "the-secret-7731"
ABORT_IN_R = ".C(getNativeSymbolInfo('abort', dyn.load(file.path(R.home('lib'), 'libR.so'))))"


@pytest.fixture(scope="module", params=["root", "ordinary user"])
def site(request):
    as_root = os.geteuid() == 0
    if request.param == "root" and not as_root:
        pytest.skip("the tests are not running as root")
    user = get_unprivileged_user_options() if as_root and request.param != "root" else {}
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        secret = directory / "secret-key"
        secret.write_text(SECRET)
        for path in (directory, secret):
            os.chown(path, user.get("user", -1), -1)
        with HostedSandbox([directory], {"FITMARK_SECRET_KEY": SECRET}, **user) as sandbox:
            identity = {key: value for key, value in user.items() if key != "python"}
            yield SimpleNamespace(sandbox=sandbox, directory=directory, secret=secret, identity=identity)


@pytest.fixture
def run(site, language):
    """Runs this language's version of some code, then checks that the next job runs too."""

    def run(python, r, **limits):
        code = {"python": f"import os, ctypes\n{python}", "r": r}[language]
        result = site.sandbox.run(Job(language, code, limits=Limits(**limits)))
        assert "42" in site.sandbox.run(Job(language, "print(6 * 7)")).output
        return result

    return run


def quote_path(path):
    return json.dumps(str(path))


def read_file(run, path):
    return run(f"print(open({quote_path(path)}).read())", f"readLines({quote_path(path)})")


def is_denied(result):
    return result.ending == "code-error" and ("Permission denied" in result.output or "not permitted" in result.output)


def test_code_can_use_files_in_its_own_directory(run):
    result = run(
        "open('a', 'w').write('kept'); print(open('a').read())", "writeLines('kept', 'a'); cat(readLines('a'))"
    )
    assert (result.ending, result.output.strip()) == ("finished", "kept")


def test_the_site_and_the_checkout_cannot_be_read(run, site):
    for path in (site.secret, CHECKOUT / "pyproject.toml", CHECKOUT / "fixtures" / "__init__.py"):
        assert is_denied(read_file(run, path))
    listing = run(f"print(os.listdir({quote_path(site.directory)}))", f"list.files({quote_path(site.directory)})")
    assert site.secret.name not in listing.output


def test_the_owners_environment_cannot_be_read(run, site):
    environment = run("print(dict(os.environ))", "Sys.getenv()").output
    assert "C.UTF-8" in environment
    assert SECRET not in environment
    for name in ("environ", "cmdline", "mem", f"root{site.secret}"):
        assert is_denied(read_file(run, f"/proc/{site.sandbox.process.pid}/{name}"))


def test_nothing_outside_the_temp_directory_can_be_changed(run, site):
    secret, new = quote_path(site.secret), quote_path(site.directory / "new")
    before = site.secret.stat()
    for python, r in [
        (f"open({secret}, 'a').write('x')", f"cat('x', file = {secret}, append = TRUE)"),
        (f"open({new}, 'w')", f"file.create({new})"),
        (f"os.mkdir({new})", f"dir.create({new})"),
        (f"os.remove({secret})", f"file.remove({secret})"),
        (f"os.rename({secret}, {new})", f"file.rename({secret}, {new})"),
        (f"os.link({secret}, 'link')", f"file.link({secret}, 'link')"),
        (f"os.chmod({secret}, 0o777)", f"Sys.chmod({secret}, '777')"),
        (f"os.utime({secret}, (1, 1))", f"Sys.setFileTime({secret}, '2001-01-01')"),
        (f"os.open({secret}, os.O_RDONLY | os.O_TRUNC)", f"file.create({secret})"),
        (f"os.setxattr({secret}, 'user.note', b'x')", f"file.symlink({secret}, {new})"),
    ]:
        assert is_denied(run(python, f"stopifnot('not permitted' = !isFALSE({r}))"))
    assert list(site.directory.iterdir()) == [site.secret]
    assert site.secret.stat().st_ctime_ns == before.st_ctime_ns


def test_no_socket_can_be_opened(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run(
            f"import socket; socket.create_connection(('127.0.0.1', {port}))",
            f"socketConnection('127.0.0.1', {port}, timeout = 1)",
        )
        assert result.ending == "code-error"
        assert not select.select([listener], [], [], 0)[0]


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    "call",
    [
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair()",
        "assert ctypes.CDLL(None, use_errno=True).memfd_create(b'x', 0) >= 0, os.strerror(ctypes.get_errno())",
        "mmap.mmap(-1, 4096)",
        "os.open('.', os.O_TMPFILE | os.O_RDWR)",
        "open('x', 'w').close(); os.remove('x')",
        "os.nice(-1)",
    ],
)
def test_other_sockets_untracked_storage_and_priority_are_denied(site, call):
    assert is_denied(site.sandbox.run(Job("python", f"import ctypes, mmap, os, socket\n{call}")))


def test_no_process_can_be_started(run):
    assert run("os.fork()", "parallel::mcparallel(1)").ending == "code-error"
    result = run("os.execv('/bin/echo', ['echo', str(6 * 7)])", "system('echo $((6 * 7))', intern = TRUE)")
    assert result.ending == "code-error"
    assert "42" not in result.output


def test_no_process_can_be_signalled(run, site):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **site.identity) as other_process:
        result = run(f"os.kill({other_process.pid}, 9)", f"tools::pskill({other_process.pid}, 9)")
    assert result.ending in ("code-error", "finished")
    assert other_process.returncode == 0


def test_a_run_leaves_nothing_for_the_next(run):
    first = run(
        "import numpy; numpy.left = left = 1; os.environ['LEFT'] = '1'; open('left', 'w'); print(os.getcwd())",
        "left <- 1; options(left = 1); Sys.setenv(LEFT = 1); writeLines('', 'left'); cat(getwd())",
    )
    second = run(
        "import numpy; any(['left' in dir(), hasattr(numpy, 'left'), 'LEFT' in os.environ, os.path.exists('left')])",
        "any(exists('left'), !is.null(getOption('left')), nzchar(Sys.getenv('LEFT')), file.exists('left'))",
    )
    assert first.ending == "finished"
    assert "false" in second.output.lower()
    assert read_file(run, Path(first.output.strip(), "left")).ending == "code-error"


def test_an_active_run_has_no_privileges_and_is_isolated_from_other_runs(site, language, run):
    waiting = {
        "python": "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)",
        "r": "while (!file.exists('go')) Sys.sleep(0.01)",
    }
    site.sandbox.send(
        "start", Job(language, waiting[language], {language: f"x\n{SECRET}\n"}, limits=Limits(seconds=60))
    )
    site.sandbox.receive()
    child = find_child_with_file(site.sandbox.process.pid, f"{language}.csv")
    try:
        status = Path(f"/proc/{child.pid}/status").read_text()
        for line in ("CapPrm:\t0000000000000000", "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"):
            assert line in status
        assert child.nice() > child.parent().nice()
        assert not any("socket" in link.resolve().name for link in Path(f"/proc/{child.pid}/fd").iterdir())
        for path in (f"{child.cwd()}/{language}.csv", f"/proc/{child.pid}/mem", f"/proc/{child.pid}/fd/1"):
            assert is_denied(read_file(run, path))
    finally:
        Path(child.cwd(), "go").touch()


@pytest.mark.parametrize(
    ("python", "r", "limits", "ending", "detail"),
    [
        ("while True: pass", "repeat {}", {"seconds": 0.2}, "time-limit", ""),
        ("import time; time.sleep(60)", "Sys.sleep(60)", {"seconds": 0.2}, "time-limit", ""),
        ("bytearray(4 * 2**30)", "x <- numeric(2^29)", {}, "memory-limit", "memory"),
        (
            "x = []\nwhile True: x.append(bytes(10**6))",
            "x <- list(); repeat x <- c(x, list(raw(1e7)))",
            {"memory_mib": 50},
            "memory-limit",
            "memory",
        ),
        ("while True: print('x' * 99)", "repeat cat(strrep('x', 99))", {}, "output-limit", "output"),
        ("for i in range(10**9): open(str(i), 'w')", "repeat file.create(tempfile())", {}, "output-limit", "files"),
        (
            "open('big', 'wb').write(bytes(2**21))",
            "writeBin(raw(2^21), 'big')",
            {"scratch_mib": 1},
            "output-limit",
            "files",
        ),
        (
            "for i in range(9): open(str(i), 'wb').write(bytes(2**19))",
            "for (i in 1:9) writeBin(raw(2^19), paste(i))",
            {"scratch_mib": 1},
            "output-limit",
            "files",
        ),
        ("os._exit(3)", "base::quit('no', 3)", {}, "crashed", "exit status 3"),
        ("ctypes.string_at(1)", ABORT_IN_R, {}, "crashed", "Segmentation fault"),
    ],
    ids=["loop", "sleep", "allocation", "growth", "output", "files", "large file", "full directory", "exit", "crash"],
)
def test_exceeding_a_limit_gives_its_ending(run, python, r, limits, ending, detail):
    result = run(python, r, **limits)
    assert (result.ending, result.detail) == (ending, detail), result.output
    assert len(result.output) <= Limits().output_bytes


def test_the_thread_limit_is_enforced(run):
    result = run(
        "import threading\nwhile True: threading.Timer(60, print).start(); threading.Event().wait(0.002)",
        ".Internal(setMaxNumMathThreads(40)); .Internal(setNumMathThreads(40)); d <- dist(1:99); Sys.sleep(60)",
    )
    assert (result.ending, result.detail) == ("memory-limit", "threads"), result.output


def test_any_bytes_in_the_output_are_returned_as_text(run):
    result = run(
        r"os.write(1, b'<b>a\0b\xff\n'); print(float('nan'))",
        r"out <- file('/dev/stdout', 'wb', raw = TRUE); cat('<b>a'); writeBin(as.raw(c(0, 98, 255, 10)), out);"
        "close(out); cat('nan\n')",
    )
    assert (result.ending, result.output) == ("finished", "<b>a␀b\ufffd\nnan\n")


@pytest.mark.needs("sandbox")
def test_code_cannot_have_the_kernel_kill_it_to_fake_a_sandbox_failure(site):
    code = "import resource\nresource.setrlimit(resource.RLIMIT_CPU, (1, 1))\nwhile True: pass"
    result = site.sandbox.run(Job("python", code))
    assert (result.ending, result.line) == ("code-error", 2)


@pytest.mark.needs("sandbox")
def test_the_kernel_bounds_the_time_too_and_no_limit_can_be_raised(site):
    code = """
import resource as r
while r.getrlimit(r.RLIMIT_CPU)[1] == r.RLIM_INFINITY: pass
for kind in (r.RLIMIT_CPU, r.RLIMIT_AS, r.RLIMIT_FSIZE, r.RLIMIT_NOFILE):
    try: r.setrlimit(kind, (r.getrlimit(kind)[1] + 1,) * 2)
    except ValueError: print("refused")
"""
    assert site.sandbox.run(Job("python", code)).output == "refused\n" * 4
