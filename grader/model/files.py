"""File names and writes that every output shares."""

import csv
import hashlib
import io
import os
import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

_NOT_ON_WINDOWS = r'[\x00-\x1f<>:"|?*\\]'
# Windows takes these for devices, whatever extension follows.
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)", re.IGNORECASE)


def write_whole(path: Path, content: bytes | str) -> None:
    """Write so that a kill or a full disk leaves the old file or the new, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def ready_for_any_text(stream: TextIO) -> None:
    """Let `stream` take any character. An old terminal shows `?` for one that it lacks.

    Windows gives a file or a pipe an old code page, which whatever reads it takes for UTF-8.
    """
    if isinstance(stream, io.TextIOWrapper):
        redirected_on_windows = stream.encoding.startswith("cp") and not stream.isatty()
        stream.reconfigure(encoding="utf-8" if redirected_on_windows else None, errors="replace")


def page_name(key: str) -> str:
    """The file name of a student's feedback: their key, unless some system would refuse it."""
    safe = re.sub(rf"{_NOT_ON_WINDOWS}|/|^\.", "_", key).encode()[:200].decode(errors="ignore")
    if _DEVICE.match(safe):
        safe = f"_{safe}"
    if safe != key:
        safe += "-" + hashlib.sha256(key.encode()).hexdigest()[:8]
    return f"{safe}.html"


def fits_windows(path: str) -> bool:
    """Whether Windows can hold a file at this relative `path`: not `con.txt` or `why?/a.py`."""
    return not any(
        _DEVICE.match(part) or re.search(_NOT_ON_WINDOWS, part) for part in path.split("/")
    )


def inert(cell: str) -> str:
    """Text that no spreadsheet runs as a formula, also one that splits cells at semicolons."""
    return re.sub(r"(^|[;\t\r\n])(?=[ \"]{0,64}[=+\-@])|^(?=\s)", r"\1'", cell)


def csv_text(rows: Iterable[Sequence[str]], *, quote_all: bool = False) -> str:
    """With commas, and with quotes where they are needed unless `quote_all`."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return text.getvalue()


def decimals(number: float | None, most: int) -> str:
    """With a point, no exponent and no trailing zero: `decimals(1.5, 6)` is `"1.5"`."""
    return "" if number is None else f"{number:z.{most}f}".rstrip("0").removesuffix(".")
