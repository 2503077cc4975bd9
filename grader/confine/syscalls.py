"""The seccomp filter: system calls that reach past what Landlock covers."""

import errno
import os
import socket
import tempfile

import pyseccomp as seccomp

_DENIED = """
socket bind listen
ptrace process_vm_readv process_vm_writev process_madvise kcmp pidfd_open pidfd_getfd
pidfd_send_signal tkill migrate_pages move_pages perf_event_open
setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr
shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
add_key request_key keyctl bpf userfaultfd syslog unshare setns mount open_by_handle_at
inotify_add_watch fanotify_init setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
# Callers fall back to calls whose arguments a filter can read, or whose effects we can measure.
_ABSENT = "clone3 openat2 io_uring_setup memfd_create memfd_secret fallocate"
# fchmodat2, setxattrat, removexattrat and file_setattr, which older libseccomp cannot name.
# Calls this new have one number on every architecture.
_ABSENT_NUMBERS = (452, 463, 466, 469)
# These succeed and do nothing, so that `shutil.copy` works and the tree stays one process group.
_IGNORED = """
chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setsid setpgid
"""
FORKS = ("clone", "fork", "vfork")
SIGNALS = ("kill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")

_LOW = 0xFFFFFFFF
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE = 1, 4
# FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FS_IOC_SETVERSION, FIOSETOWN, SIOCSPGRP.
_IOCTLS = (0x40086602, 0x401C5820, 0x40087602, 0x8901, 0x8902)


def number(name: str) -> int:
    """Negative if this architecture has no such call."""
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def program(abi: int, *, ask_keeper: bool) -> bytes:
    """The compiled filter, for a kernel with that Landlock ABI, or for another user if it is 0."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    deny = seccomp.ERRNO(errno.EPERM)

    def add(action: int, name: str, *conditions: seccomp.Arg) -> None:
        if number(name) >= 0:
            rules.add_rule(action, name, *conditions)

    def equals(index: int, value: int, mask: int = _LOW) -> seccomp.Arg:
        return seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)

    for name in _DENIED.split():
        add(deny, name)
    for name in _ABSENT.split():
        add(seccomp.ERRNO(errno.ENOSYS), name)
    for call in _ABSENT_NUMBERS:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
    for name in _IGNORED.split():
        add(seccomp.ERRNO(0), name)
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # These can still send to any address.
        add(deny, "socketpair", equals(1, kind, 0xF))
    for name in ("prlimit64", "sched_setaffinity"):
        add(deny, name, seccomp.Arg(0, seccomp.NE, 0))
    for command in (_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE):
        add(deny, "fcntl", equals(1, command))
    for request in _IOCTLS:
        add(deny, "ioctl", equals(1, request))
    for option in (_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE):
        add(deny, "prctl", equals(0, option))
    if not abi:  # Its files stay private. The kernel keeps any user from others' files and signals.
        add(seccomp.ERRNO(0), "umask")
    if 0 < abi < 3:  # Landlock does not yet cover truncation.
        add(deny, "truncate")
        for name, flags in (("open", 1), ("openat", 2)):
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                add(deny, name, equals(flags, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE))
    if 0 < abi < 6:  # Nor signals.
        for name in SIGNALS:
            add(seccomp.NOTIFY if ask_keeper else deny, name)
    if ask_keeper:
        for name in FORKS:
            add(seccomp.NOTIFY, name)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
