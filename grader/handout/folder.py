"""Bring the handout's folder up to date, without losing what a person has saved in it."""

import itertools
import shutil
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.model import write_whole

_CACHES = ("__pycache__", ".pytest_cache")


def replace_folder(folder: Path, files: Mapping[str, bytes], former_zip: Path) -> Path | None:
    """Leave exactly `files` in `folder`. Returns where anything that was not ours has gone.

    A file is ours if it is, byte for byte, what the former zip holds or the new one will.
    """
    former = _entries(former_zip)
    homes = {str(parent) for name in (*files, *former) for parent in PurePosixPath(name).parents}
    names = (folder.with_name(f"{folder.name}-saved-{number}") for number in itertools.count(1))
    saved = next(path for path in names if not path.exists())

    def sweep(directory: Path) -> None:
        for path in sorted(directory.iterdir()):
            name, real = path.relative_to(folder).as_posix(), not path.is_symlink()
            ours = (files.get(name), former.get(name))
            if real and path.is_dir() and path.name in _CACHES:
                shutil.rmtree(path)
            elif real and path.is_dir() and name in homes:
                sweep(path)
                path.rmdir()
            elif real and path.is_file() and ours != (None, None) and path.read_bytes() in ours:
                path.unlink()
            else:
                (saved / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, saved / name)

    # The folder itself stays: someone's terminal or Jupyter may be standing in it.
    folder.mkdir(parents=True, exist_ok=True)
    sweep(folder)
    for name, content in files.items():
        write_whole(folder / name, content)
    return saved if saved.exists() else None


def _entries(path: Path) -> dict[str, bytes]:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
    return {}
