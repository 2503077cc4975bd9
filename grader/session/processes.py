"""Find and end a tree of processes, and remove the folder that it worked in."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil

_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def descendants(root: int, most: int = 4096) -> list[int]:
    if not _LISTS_CHILDREN:  # psutil reads every process on the machine to find them.
        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(root).children(recursive=True)]
        return []
    found = [root]
    for pid in found:
        for thread in threads(pid):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
                found += map(int, file.read().split())
        if len(found) > most:
            break
    return found[1:]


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
