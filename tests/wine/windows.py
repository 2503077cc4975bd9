"""A Windows CPython under Wine, with this project installed. `make wine` uses it.

It needs 64-bit Wine, binutils, micromamba (conda-forge has a Python for Windows that needs no
installer) and uv (unlike pip, it can choose dependencies for another system than its own).
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import REPOSITORY

PYTHON = "3.12"
# By registry key. A worker has an environment of its own, so WINEDLLOVERRIDES would not reach it.
OVERRIDES = [
    ("DllOverrides", "winedbg.exe", ""),  # A crash would wait for the debugger.
    ("DllOverrides", "wbemprox", ""),  # Wine 8's WMI aborts Python's `platform` module.
    # numpy needs functions that Wine 8's C library lacks, so use the one that comes with Python.
    (r"AppDefaults\python.exe\DllOverrides", "ucrtbase", "native,builtin"),
]


class Windows:
    """Kept in `folder` from run to run. Only `drive`, which is C:, can be seen from inside."""

    def __init__(self, folder):
        self.folder = folder
        self.drive = folder / "prefix" / "drive_c"
        self.python = self.drive / "Python"
        self.env = {**os.environ, "WINEPREFIX": str(self.drive.parent)}
        self.env.update(WINEDEBUG="-all", LC_ALL="C.UTF-8")

    def prepare(self):
        if missing := [tool for tool in ("wine", "micromamba", "ld") if not shutil.which(tool)]:
            raise RuntimeError(f"Install {' and '.join(missing)} first.")
        if not (self.folder / "ready").exists():
            self._make_prefix()
            self._add_random_numbers()
            self._add_python()
            (self.folder / "ready").touch()
        self.install(self.python / "Lib" / "site-packages", REPOSITORY)

    def install(self, target, *requirements):
        options = ["--python-platform", "windows", "--python-version", PYTHON, "--link-mode=copy"]
        options += ["--quiet", "--reinstall-package", "gabarito", "--target", target]
        self._host(sys.executable, "-m", "uv", "pip", "install", *options, *requirements)

    def run(self, *arguments, cwd, **variables):
        """Run Python. Its output is decoded strictly, as a program that expects UTF-8 would."""
        return subprocess.run(
            ["wine", self.python / "python.exe", *arguments],
            cwd=cwd,
            env={**self.env, **variables},
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=1200,
        )

    def stop(self):
        subprocess.run(["wineserver", "--kill"], env=self.env)  # Only this prefix's.

    def _host(self, *command, **variables):
        subprocess.run(command, env={**self.env, **variables}, stdin=subprocess.DEVNULL, check=True)

    def _make_prefix(self):
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        self._host("wineboot", "--init", WINEDLLOVERRIDES="mscoree,mshtml=")  # No .NET, no browser.
        self._host("wine", "winecfg", "-v", "win10")
        for key, library, order in OVERRIDES:
            key = rf"HKCU\Software\Wine\{key}"
            self._host("wine", "reg", "add", key, "/v", library, "/d", order, "/f")
        # Z: is the host's root, whose /proc no Windows has.
        (self.drive.parent / "dosdevices" / "z:").unlink(missing_ok=True)

    def _add_random_numbers(self):
        """Rust's wheels import ProcessPrng. Wine 8 has the same function only by an older name."""
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        if library.exists():
            return
        with tempfile.TemporaryDirectory() as folder:
            exports, empty = Path(folder, "exports.def"), Path(folder, "empty.o")
            exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            self._host("as", os.devnull, "-o", empty)
            self._host("objcopy", "--output-target=pe-x86-64", empty)
            self._host(
                "ld", "-m", "i386pep", "--shared", "--entry=0", exports, empty, "-o", library
            )

    def _add_python(self):
        options = ["--root-prefix", self.folder / "downloads", "--prefix", self.python]
        options += ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
        self._host("micromamba", "create", "--yes", "--quiet", *options, f"python={PYTHON}")
        shutil.rmtree(self.python / "lib", ignore_errors=True)  # To Windows it would hide `Lib`.
