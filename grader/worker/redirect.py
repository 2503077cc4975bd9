"""Read the assignment's data when a submission asks for it by a path or URL of its own."""

import builtins
import io
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy.lib._datasource as datasource

_COPY_MARK = re.compile(r" ?\(\d+\)(?=\.\w+$)")  # What a second upload or download is given.


def redirect_data(data: list[str], source: str, on_redirect: Callable[[str], None]) -> None:
    by_name = {os.path.basename(path).casefold(): os.path.abspath(path) for path in data}

    def find(asked: Any) -> str | None:
        if not isinstance(asked, str | os.PathLike):
            return None
        text = os.fsdecode(asked)
        tail = re.split(r"[/\\]", text.partition("?")[0])[-1].casefold()
        # "C:\new\table.csv" without its r has lost backslashes to escapes.
        spelt = tail.translate({ord(c): "/" + n for c, n in zip("\a\b\f\n\r\t\v", "abfnrtv")})  # noqa: B905
        name = spelt.rpartition("/")[2]
        path = by_name.get(name) or by_name.get(_COPY_MARK.sub("", name))
        if path and os.path.abspath(text) != path:
            on_redirect(text)
            return path
        return None

    def forgiving(opener: Any) -> Any:
        def opening(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
            try:
                return opener(file, mode, *args, **options)
            except OSError:
                if "r" not in mode or not (path := find(file)):
                    raise
            return opener(path, mode, *args, **options)

        return opening

    def hopeful(test: Any) -> Any:
        """Code that looks before it reads must find what it would be given."""
        return lambda path, **options: test(path, **options) or bool(find(path))

    for owner, names in ((os.path, ("exists", "isfile")), (Path, ("exists", "is_file"))):
        for name in names:
            setattr(owner, name, hopeful(getattr(owner, name)))
    if "google.colab" in source:
        _stand_in_for_colab(by_name.values(), find)
    builtins.open = io.open = forgiving(io.open)
    datasource.open = forgiving(datasource.open)
    if "pandas" in source and "://" in source:
        from pandas.io import common

        fetch = common._get_filepath_or_buffer

        def fetching(file: Any, *args: Any, **options: Any) -> Any:
            remote = isinstance(file, str) and "://" in file
            return fetch((remote and find(file)) or file, *args, **options)

        common._get_filepath_or_buffer = fetching


def _stand_in_for_colab(paths: Iterable[str], find: Callable[[Any], str | None]) -> None:
    """`files.upload()` gives the assignment's data. Mounting and downloading do nothing."""

    class Uploaded(dict[str, bytes]):
        def __missing__(self, name: str) -> bytes:
            if not (path := find(f"/content/{name}")):
                raise KeyError(name)
            return Path(path).read_bytes()

    def upload(*args: Any, **options: Any) -> Uploaded:
        return Uploaded({os.path.basename(path): Path(path).read_bytes() for path in paths})

    def nothing(*args: Any, **options: Any) -> None:
        pass

    colab = ModuleType("google.colab")
    files, drive = ModuleType("google.colab.files"), ModuleType("google.colab.drive")
    vars(files).update(upload=upload, download=nothing)
    vars(drive).update(mount=nothing, flush_and_unmount=nothing)
    vars(colab).update(files=files, drive=drive)
    sys.modules.update({module.__name__: module for module in (colab, files, drive)})
    vars(sys.modules.setdefault("google", ModuleType("google")))["colab"] = colab
