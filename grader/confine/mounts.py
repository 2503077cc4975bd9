"""Give one process a view of the disk in which people's files do not exist."""

import os
import stat
import sys
from pathlib import Path

from grader.confine.kernel import checked, libc

_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
# These hold the system. Any other folder at the top may hold someone's work, or be open to all.
_SYSTEM = {"bin", "dev", "etc", "lib", "lib32", "lib64", "nix", "proc", "sbin", "sys", "usr"}
_SHARED_MEMORY = ("/dev/shm", "/dev/mqueue")


def hide(secrets: list[str], keep: list[str]) -> bool:
    """Cover the `secrets` and all but the system's folders, then put back the paths to `keep`.

    Only this process and its children see the change. Returns False, with nothing hidden, where
    mounting is not allowed, as in a container without privileges.
    """
    if not _mounts_of_our_own():
        return False
    paths = sorted({*keep, *_aliases(keep)})  # Sorted, a folder comes before what it holds.
    kept = {path: os.open(path, os.O_PATH) for path in paths if os.path.exists(path)}
    tops = [f"/{name}" for name in os.listdir("/") if name not in _SYSTEM]
    for path in (*filter(os.path.isdir, tops), *_SHARED_MEMORY, *secrets):
        _cover(path)
    os.umask(0o066)  # The folders made on the way to a kept path can be passed, but not listed.
    for path, descriptor in kept.items():
        _put_back(path, descriptor)
        os.close(descriptor)
    return True


def _mounts_of_our_own() -> bool:
    """Older gVisor says yes to `unshare` and does nothing, so its word is not taken."""
    try:
        shared = os.readlink("/proc/self/ns/mnt")
        checked(libc.unshare(_CLONE_NEWNS), "unshare")
        if os.readlink("/proc/self/ns/mnt") == shared:
            return False
        _mount("none", "/", flags=_MS_REC | _MS_PRIVATE)
    except OSError:
        return False
    return True


def _aliases(keep: list[str]) -> list[str]:
    """Python may know a kept folder by a name that passes through a link."""
    names = [*sys.path, str(Path(__file__).parents[1])]
    linked = [name for name in names if os.path.isabs(name) and os.path.realpath(name) != name]
    return [name for name in linked if any(map(Path(name).resolve().is_relative_to, keep))]


def _cover(path: str) -> None:
    if os.path.islink(path) or not os.path.exists(path):  # Its target, or parent, is dealt with.
        return
    if os.path.isdir(path):
        _mount("tmpfs", path, kind=b"tmpfs", options=b"mode=711")
    else:
        _mount(os.devnull, path, flags=_MS_BIND)


def _put_back(path: str, descriptor: int) -> None:
    real = os.fstat(descriptor)
    if not os.path.exists(path):
        place = Path(path).resolve()
        place.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISDIR(real.st_mode):
            place.mkdir()
        else:
            place.touch()
    if not os.path.samestat(os.stat(path), real):
        _mount(f"/proc/self/fd/{descriptor}", path, flags=_MS_BIND | _MS_REC)


def _mount(
    source: str,
    target: str,
    kind: bytes | None = None,
    flags: int = 0,
    options: bytes | None = None,
) -> None:
    result = libc.mount(os.fsencode(source), os.fsencode(target), kind, flags, options)
    checked(result, f"mounting on {target}")
