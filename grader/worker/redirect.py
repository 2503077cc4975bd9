"""Read the assignment's data when a submission asks for it by a path or URL of its own."""

import builtins
import io
import os
import re
from collections.abc import Callable
from typing import Any

import numpy.lib._datasource as datasource


def redirect_data(data: list[str], source: str, on_redirect: Callable[[str], None]) -> None:
    by_name = {os.path.basename(path).casefold(): os.path.abspath(path) for path in data}

    def find(asked: Any) -> str | None:
        if not isinstance(asked, str | os.PathLike):
            return None
        text = os.fsdecode(asked)
        tail = re.split(r"[/\\]", text.partition("?")[0])[-1].casefold()
        # "C:\new\table.csv" without its r has lost backslashes to escapes.
        spelt = tail.translate({ord(c): "/" + n for c, n in zip("\a\b\f\n\r\t\v", "abfnrtv")})  # noqa: B905
        path = by_name.get(spelt.rpartition("/")[2])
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

    builtins.open = io.open = forgiving(io.open)
    datasource.open = forgiving(datasource.open)
    if "pandas" in source and "://" in source:
        from pandas.io import common

        fetch = common._get_filepath_or_buffer

        def fetching(file: Any, *args: Any, **options: Any) -> Any:
            remote = isinstance(file, str) and "://" in file
            return fetch((remote and find(file)) or file, *args, **options)

        common._get_filepath_or_buffer = fetching
