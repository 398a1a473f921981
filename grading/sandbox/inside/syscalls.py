"""The system calls that a child may make. Any other fails with EPERM, and one of another architecture kills it."""

import contextlib
import errno
import fcntl
import mmap
import os
import resource
import tempfile
import termios
from typing import Any

import pyseccomp
from pyseccomp import EQ, MASKED_EQ, Arg

CLONE_THREAD = 0x10000
SCHED_SETATTR = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "sched_setattr")
PR_SET_NAME = 15
PR_GET_NAME = 16
# os.O_ACCMODE is another mask under musl, and os.O_TMPFILE includes O_DIRECTORY.
ACCESS_MODE = 0b11
TMPFILE_FLAG = os.O_TMPFILE & ~os.O_DIRECTORY

# libseccomp leaves out the names that an architecture lacks.
ALLOWED_SYSCALLS = (
    "read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync fdatasync eventfd2",
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir umask",
    "brk munmap mremap mprotect futex set_robust_list rseq sched_yield sched_getaffinity exit exit_group",
    "poll ppoll select pselect6 pause nanosleep clock_nanosleep restart_syscall",
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack",
    "clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo",
    "getpid getppid gettid getuid geteuid getgid getegid",
)
# libc falls back to older calls, whose arguments a filter can inspect, only if these return ENOSYS.
ENOSYS_SYSCALLS = ("clone3", "openat2")
FCNTL_COMMANDS = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
IOCTL_REQUESTS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONREAD)
ADJUSTABLE_LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE)
MADV_FREE = 8  # conda builds Python against headers too old to name it
MEMORY_ADVICE = (mmap.MADV_DONTNEED, MADV_FREE, mmap.MADV_HUGEPAGE)


def _build_conditional_rules() -> list[tuple[Any, ...]]:
    # Landlock does not check an open() for neither reading nor writing, nor, before ABI 3, O_RDONLY | O_TRUNC. An
    # O_TMPFILE file would use disk space that no listing shows.
    open_flags = [
        (ACCESS_MODE | TMPFILE_FLAG | os.O_TRUNC, os.O_RDONLY),
        (ACCESS_MODE | TMPFILE_FLAG, os.O_WRONLY),
        (ACCESS_MODE | TMPFILE_FLAG, os.O_RDWR),
    ]
    return [
        *(("open", Arg(1, MASKED_EQ, *flags)) for flags in open_flags),
        *(("openat", Arg(2, MASKED_EQ, *flags)) for flags in open_flags),
        # Shared anonymous memory stays allocated when all but a page is unmapped, which would evade RLIMIT_AS.
        ("mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0)),
        ("mmap", Arg(3, MASKED_EQ, mmap.MAP_ANONYMOUS, 0)),
        ("clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD)),
        # Not RLIMIT_CPU: lowering it would make the kernel send SIGKILL, which counts as a SandboxFailure.
        ("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)),
        *(("prlimit64", Arg(0, EQ, 0), Arg(1, EQ, limit)) for limit in ADJUSTABLE_LIMITS),
        *(("prctl", Arg(0, EQ, option)) for option in (PR_SET_NAME, PR_GET_NAME)),
        *(("fcntl", Arg(1, EQ, command)) for command in FCNTL_COMMANDS),
        *(("ioctl", Arg(1, EQ, request)) for request in IOCTL_REQUESTS),
        *(("madvise", Arg(2, EQ, advice)) for advice in MEMORY_ADVICE),
    ]


def compile_filter() -> bytes:
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    # A binary tree filter installs faster. It needs libseccomp 2.5.
    with contextlib.suppress(OSError):
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)
    for name in " ".join(ALLOWED_SYSCALLS).split():
        rules.add_rule(pyseccomp.ALLOW, name)
    for name, *conditions in _build_conditional_rules():
        rules.add_rule(pyseccomp.ALLOW, name, *conditions)
    for name in ENOSYS_SYSCALLS:
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
