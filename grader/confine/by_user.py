"""Without Landlock, root keeps a worker from files and processes by making it another user."""

import os
import resource
import shlex
import stat
import time
from contextlib import suppress

from grader.confine.kernel import Unavailable, die_with_parent
from grader.confine.mounts import hide
from grader.session.processes import remove_folder

# Each worker has a user of its own, numbered after its process. No distribution hands out the
# first range. The second is for a container that was given only 65,536 users.
_USERS = (range(1_900_000_000, 1_905_000_000), range(20_000, 60_000))
_TASKS_PER_PROCESS = 8  # The kernel counts threads too.
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/run/lock", "/dev/shm")


class ByUser:
    """Keeps the `secrets` out of reach, and the `readable` paths within it."""

    def __init__(self, readable: list[str], secrets: list[str]) -> None:
        self._readable, self._secrets = readable, secrets
        self._real: dict[str, os.stat_result] = {}
        self._began = time.time() - 1  # Files' clocks tick coarsely.

    def enter(self, folder: str, processes: int) -> None:
        """Become, for good, a new user who owns the scratch `folder` and may run `processes`."""
        self._real = {path: os.stat(path) for path in self._secrets if os.path.exists(path)}
        hidden = hide(list(self._real), keep=[*self._readable, folder])
        if not hidden and not self._secrets:  # As on a cluster, whose disk may hold the course.
            raise Unavailable("this kernel has no Landlock, and root may not hide files here")
        os.chdir(folder)
        user = _give_away(folder)
        os.umask(0o077)  # What it may leave in a shared folder, no other submission can read.
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        die_with_parent()
        most = processes * _TASKS_PER_PROCESS
        with suppress(ValueError):  # The limit that we inherited is lower still.
            resource.setrlimit(resource.RLIMIT_NPROC, (most, most))

    def prove(self) -> None:
        """Raise Unavailable if this process can get into a secret, or be root again."""
        if exposed := [path for path, real in self._real.items() if _reaches(path, real)]:
            raise Unavailable(
                "this kernel has no Landlock, so student code runs as another user, who could "
                f"read your files. Close them with `chmod go-rwx {shlex.join(exposed)}`"
            )
        with suppress(PermissionError):
            os.setuid(0)
            raise Unavailable("student code would be able to become root")

    def sweep(self, folder: str) -> None:
        """Remove what the user of `folder` has left in shared folders, once its processes are gone.

        Even a file's name could tell a later submission of a hidden input.
        """
        with suppress(FileNotFoundError):
            if (user := os.stat(folder).st_uid) != 0:
                for shared in filter(os.path.isdir, _OPEN_TO_ALL):
                    _remove_own(shared, user, self._began)


def _remove_own(shared: str, user: int, since: float) -> None:
    for entry in os.scandir(shared):
        with suppress(OSError):
            found = entry.stat(follow_symlinks=False)
            if found.st_uid == user and found.st_ctime >= since:
                (remove_folder if stat.S_ISDIR(found.st_mode) else os.unlink)(entry.path)


def _give_away(folder: str) -> int:
    """Returns the user who now owns `folder` and all that is in it."""
    for users in _USERS:
        user = users[os.getpid() % len(users)]
        with suppress(OSError):
            for parent, _, files in os.walk(folder):
                for name in (".", *files):
                    os.chown(os.path.join(parent, name), user, user)
            return user
    raise Unavailable("this kernel has no Landlock, and root may not give files to another user")


def _reaches(path: str, real: os.stat_result) -> bool:
    """A folder that cannot be listed may still be entered, and its files' names are no secret."""
    try:
        covered = not os.path.samestat(os.stat(path), real)
    except OSError:
        return False
    ways = (os.R_OK, os.X_OK) if stat.S_ISDIR(real.st_mode) else (os.R_OK,)
    return not covered and any(os.access(path, way) for way in ways)
