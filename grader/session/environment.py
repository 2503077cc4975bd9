"""What a worker is given of this machine: its variables, and the paths it may read."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# Libraries look for some of these and fail if they exist but cannot be read.
_SYSTEM = """
/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts
/usr/local/share/fonts /usr/share/locale /usr/share/zoneinfo /etc/fonts /etc/ld.so.cache
/etc/localtime /etc/mime.types /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo
/sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us
/sys/fs/cgroup/cpu/cpu.cfs_period_us /proc/stat /proc/version /etc/os-release /sbin/ldconfig
"""
# A young worker spends half its time on page faults: keep freed memory, and use huge pages.
_MALLOC = (
    f"mmap_threshold={32 << 20}",
    f"trim_threshold={32 << 20}",
    f"top_pad={8 << 20}",
    "hugetlb=1",
)
# Where libraries are and which kernels they pick. None holds anything of the instructor's.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "COMSPEC")
# The package is loaded from its place, not by the path. Last on the path it would lose to another
# copy, and first it would let a course's files beside it replace libraries.
_START = """
import gc, importlib.machinery, importlib.util, sys
gc.disable()
sys.path += [entry for entry in {path!r} if entry not in sys.path]
spec = importlib.machinery.PathFinder.find_spec("grader", [{parent!r}])
sys.modules["grader"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["grader"])
from {module} import main
gc.freeze()
gc.enable()
main()
"""


def font_cache() -> str:
    """Matplotlib's list of fonts takes seconds to make, so it is kept between runs."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.path.join(caches, "gabarito", "matplotlib")


def library_folders() -> list[str]:
    """`sys.path` without the current folder, a course, or the root of an editable install."""
    prefixes = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    return [
        str(path)
        for path in (Path(entry) for entry in sys.path if os.path.isabs(entry))
        if path.name in ("site-packages", "dist-packages", "DLLs")
        or any(path.is_relative_to(prefix) for prefix in prefixes)
        or (next(path.glob("numpy-*.dist-info"), None) and not (path / "solutions").exists())
    ]


def variables(home: str) -> dict[str, str]:
    threads = ("OPENBLAS", "OMP", "MKL", "NUMEXPR")
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in threads},
        **home_variables(home),
        "VECLIB_MAXIMUM_THREADS": "1",
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _MALLOC),
        "JOBLIB_MULTIPROCESSING": "0",  # Its workers need /dev/shm; it then runs in one process.
        "LANG": "C.UTF-8",
        "USER": "student",
        "MPLBACKEND": "module://grader.worker.backend",
        "MPLCONFIGDIR": font_cache(),
        "PIP_NO_INDEX": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }


def home_variables(home: str) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home)


def command(module: str, *arguments: str) -> list[str]:
    """Run `module`'s `main` with this process's libraries and this very copy of the package."""
    parent = str(_PACKAGE.parent)
    start = _START.format(path=[*library_folders(), parent], parent=parent, module=module)
    return [sys.executable, "-P", "-c", start, *arguments]


def readable(secrets: list[str]) -> list[str]:
    with suppress(OSError):  # A rule needs it to exist, and matplotlib may fill it later.
        os.makedirs(font_cache(), exist_ok=True)
    roots: list[str | Path] = [
        *_SYSTEM.split(),
        *library_folders(),
        _PACKAGE,
        sys.executable,
        font_cache(),
    ]
    for prefix in {sys.prefix, sys.base_prefix}:
        roots += [Path(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
        roots += _libraries_data(Path(prefix))
    roots += [path for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path[:1] == "/"]
    paths = {Path(root).resolve() for root in roots}
    outer = [path for path in paths if paths.isdisjoint(path.parents)]
    hidden = [Path(secret) for secret in secrets]
    inner = [path for path in paths if any(secret in path.parents for secret in hidden)]
    return sorted({str(part) for path in outer + inner for part in _without(path, hidden)})


def _libraries_data(prefix: Path) -> list[Path]:
    """A library may install files in `share/NAME`, and fail to import if it cannot read them."""
    if prefix.name == ".local":  # There, `share` holds the user's own files.
        return []
    libraries = library_folders()
    return [
        folder
        for folder in prefix.glob("share/*")
        if any(Path(library, folder.name, "__init__.py").is_file() for library in libraries)
    ]


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a secret is allowed piece by piece."""
    if path in secrets:
        return
    if not any(path in secret.parents for secret in secrets):
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, secrets)
