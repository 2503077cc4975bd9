"""Find and end a tree of processes, and remove the folder that it worked in."""

import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress

import psutil

_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def descendants(root: int, most: int = 4096) -> list[int]:
    if not _LISTS_CHILDREN:  # psutil reads every process on the machine to find them.
        with suppress(psutil.Error):
            found = [child.pid for child in psutil.Process(root).children(recursive=True)]
            return sorted({*found, *_in_sessions(found)})
        return []
    found = [root]
    for pid in found:
        for thread in threads(pid):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
                found += map(int, file.read().split())
        if len(found) > most:
            break
    return found[1:]


def _in_sessions(leaders: list[int]) -> Iterator[int]:
    """Where nothing can adopt orphans, as under gVisor, their session tells whose they are."""
    for pid in psutil.pids() if hasattr(os, "getsid") else ():
        with suppress(OSError):
            if pid and os.getsid(pid) in leaders:
                yield pid


def threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def end_descendants() -> None:
    """Kill and reap all below this process, which must be a subreaper."""
    with suppress(ChildProcessError):
        while True:
            for pid in descendants(os.getpid()):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def remove_folder(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # Locked folders, or more depth than Python can walk.
        if os.name == "posix" and os.path.exists(folder):
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)


def is_running(pid: int) -> bool:
    """False once a process is dead, reaped or not. Its first thread may die before the others."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(1024).rpartition(b")")[2].split()
    except OSError:
        return False
    state, thread_count = fields[0], int(fields[17])
    return state not in b"ZX" or thread_count > 1


def await_end(pid: int) -> None:
    """Wait for a killed process to die, or for a little while."""
    try:
        with open(os.pidfd_open(pid), "rb", buffering=0) as process:
            waiting = select.poll()
            waiting.register(process, select.POLLIN)
            waiting.poll(100)
    except (OSError, AttributeError):  # It is gone already, or this system cannot say when.
        time.sleep(0.0005)


def reaped_cpu(pid: int) -> float:
    """The CPU time of all the children that a process has reaped."""
    with suppress(psutil.Error):
        times = psutil.Process(pid).cpu_times()
        return float(times.children_user + times.children_system)
    return 0.0
