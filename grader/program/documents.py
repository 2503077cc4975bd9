"""One file's bytes as cells: a notebook of any version, a module, or code pasted in a web form."""

import json
import re

import msgspec

from grader.model import Cell, Program, Unreadable, msg
from grader.program import marimo, names
from grader.program.pictures import markdown_cell
from grader.program.text import decode, unix_lines

_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"')
_OTHER_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<!doctype html|<html|<\?xml)", re.I)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_ONLINE_TEXT = ("onlinetext.html", "text.html")
# A few bytes of a file can cost a hundred in memory, so size alone is not a bound.
_MOST_CELLS, _MOST_LINES, _MOST_OBJECTS = 10_000, 200_000, 2_000_000


class _Metadata(msgspec.Struct):
    nbgrader: object = None


class _Cell(msgspec.Struct):
    """Fields that are not named here, such as saved outputs, are skipped and never built."""

    cell_type: str | None = "code"
    source: str | list[str] | None = None
    attachments: object = None
    metadata: _Metadata | list[object] | str | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell | None]


_DECODER = msgspec.json.Decoder(_Notebook)


def may_hold_code(path: str, content: bytes) -> bool:
    """For a file that is not named as a program: whether it is worth a look."""
    name = names.base(path).lower()
    return "." not in name or name.endswith(".txt") or name in _ONLINE_TEXT or is_notebook(content)


def is_notebook(content: bytes) -> bool:
    start = content[:256].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return bool(_NOTEBOOK_START.match(start.decode("latin-1")))


def parse(path: str, content: bytes) -> Program:
    """What the file holds counts, not its extension. Raises Unreadable."""
    name = names.base(path)
    notebook = is_notebook(content) or (".ipynb" in name.lower() and b"{" in content[:8])
    cells = _notebook_cells(name, content) if notebook else (Cell("code", _source(name, content)),)
    if not notebook and (reactive := marimo.cells(cells[0].source)):
        notebook, cells = True, reactive
    if not any(cell.source.strip() for cell in cells):
        raise Unreadable(msg("`{name}` is empty.", name=name))
    if sum(cell.source.count("\n") for cell in cells) > _MOST_LINES:
        raise Unreadable(msg("`{name}` has over {limit} lines.", name=name, limit=_MOST_LINES))
    return Program(filename=name, notebook=notebook, cells=cells)


def _source(name: str, content: bytes) -> str:
    text = unix_lines(decode(content))
    if name.lower() in _ONLINE_TEXT:
        return _typed_online(text)
    start = text[:2000].rstrip("\0")
    if len(_CONTROL.findall(start)) > len(start) / 25 or _OTHER_DOCUMENT.match(start):
        raise not_code(name)
    return text.replace("\0", "")  # Padding from a bad copy. Python refuses the whole file for it.


def not_code(name: str) -> Unreadable:
    return Unreadable(
        msg("`{name}` is neither a notebook nor Python code, despite its name.", name=name)
    )


def _typed_online(page: str) -> str:
    import html

    text = re.sub(r"(?i)(<br\b[^<>]*>|</(p|div|pre|li|h\d)>)\n?", "\n", page)
    return html.unescape(re.sub(r"<[^<>]*>", "", text)).replace("\xa0", " ")


def _notebook_cells(name: str, content: bytes) -> tuple[Cell, ...]:
    _check_count(name, content, b"{")
    try:
        notebook = _DECODER.decode(content)
    except (ValueError, RecursionError):
        _check_count(name, content, b"[")
        notebook = _unusual_notebook(name, decode(content))
    if len(notebook.cells) > _MOST_CELLS:
        raise Unreadable(msg("`{name}` has over {limit} cells.", name=name, limit=_MOST_CELLS))
    return tuple(_cell(saved or _Cell()) for saved in notebook.cells)


def _cell(saved: _Cell) -> Cell:
    """A raw cell stays, as text, so that cell numbers are the student's own."""
    source = _joined(saved.source)
    is_code = saved.cell_type == "code"
    cell = Cell("code", source) if is_code else markdown_cell(source, saved.attachments)
    match saved.metadata:
        case _Metadata(nbgrader={"grade_id": str(id)}):
            return msgspec.structs.replace(cell, id=_joined(id))
    return cell


def _check_count(name: str, content: bytes, opener: bytes) -> None:
    if len(content) > _MOST_OBJECTS and content.count(opener) > _MOST_OBJECTS:
        raise Unreadable(msg("`{name}` has too many parts. Clear its outputs.", name=name))


def _joined(source: str | list[str] | None) -> str:
    text = unix_lines("".join(source) if isinstance(source, list) else source or "")
    return text.encode(errors="replace").decode()  # Half of a surrogate pair cannot be stored.


def _unusual_notebook(name: str, text: str) -> _Notebook:
    """In another encoding, with NaN or control characters in it, of version 3, or damaged."""
    try:
        tree = json.loads(text, strict=False)
        if "worksheets" in tree:
            tree = _upgraded(tree)
        return msgspec.convert(tree, _Notebook)
    except json.JSONDecodeError as error:
        if not text.rstrip().endswith("}") or error.pos >= len(text.rstrip()):
            cause = msg("`{name}` is cut short: it was not saved or uploaded whole.", name=name)
        else:
            cause = msg(
                "`{name}` is damaged at line {line}: it is not valid JSON.",
                name=name,
                line=error.lineno,
            )
        raise Unreadable(cause) from error
    except (ValueError, RecursionError, TypeError, AttributeError, KeyError) as error:
        raise not_code(name) from error


def _upgraded(tree: dict[str, object]) -> dict[str, object]:
    """Cell by cell, since upgrading a whole notebook also validates parts that we never use."""
    from nbformat.v3 import to_notebook_json
    from nbformat.v4.convert import upgrade_cell

    cells = [cell for sheet in to_notebook_json(tree).worksheets for cell in sheet.cells]
    for cell in cells:
        cell["outputs"] = []
    return {"cells": [upgrade_cell(cell) for cell in cells]}
