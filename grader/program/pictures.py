"""Find the pictures of a Markdown cell: attached to it, embedded in its text, or beside it."""

import base64
import binascii
import mimetypes
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from grader.model import MIB, Cell, Picture
from grader.program.records import SubmittedFile
from grader.program.text import nfc

# What every browser draws. Inside an <img>, an SVG runs no script and makes no request.
MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# One file can be named in thousands of cells, and each cell is stored with its pictures.
_MOST_FROM_FILES = 32 * MIB
EMBEDDED = re.compile(r"(data:(image/[\w+]+);base64,)([\w+/=]+)")
_EMPTIED = re.compile(r"data:image/[\w+]+;base64,")
_NAMED = re.compile(
    r"""!\[[^\[\]\n]*\]\(<?([^()<>"\n]+)|<img\b[^<>]*?\bsrc=["']([^"'<>\n]+)""", re.I
)


def markdown_cell(source: str, attachments: object = None) -> Cell:
    """A cell with its pictures decoded. An embedded one leaves only its prefix in the text.

    `attachments` is the cell's field of that name in a notebook. What is malformed in it is
    passed over, since a broken picture must not cost a student the whole notebook.

    >>> markdown_cell("![](attachment:a.png)", {"a.png": {"image/png": "QUJD"}}).pictures
    (Picture(address='attachment:a.png', media_type='image/png', content=b'ABC'),)
    """
    encoded = [*_attached(attachments), *EMBEDDED.findall(source)]
    pictures = (_decoded(*parts) for parts in encoded)
    return Cell("markdown", EMBEDDED.sub(r"\1", source), tuple(filter(None, pictures)))


def with_files(
    cells: Sequence[Cell], folder: str, files: Mapping[str, SubmittedFile]
) -> tuple[Cell, ...]:
    """Add the pictures that `cells` name by a path from `folder`, if they are among `files`."""
    room = _MOST_FROM_FILES
    illustrated = []
    for cell in cells:
        pictures = list(cell.pictures)
        for address in addresses(cell):
            file = files.get(posixpath.normpath(folder + nfc(address)))
            media_type = mimetypes.guess_type(address)[0] if file else None
            if file and media_type in MEDIA_TYPES and len(file.content) <= room:
                room -= len(file.content)
                pictures.append(Picture(address, media_type, file.content))
        illustrated.append(replace(cell, pictures=tuple(pictures)))
    return tuple(illustrated)


def saved(source: str, pictures: Sequence[Picture]) -> tuple[str, dict[str, dict[str, str]]]:
    """The `source` and `attachments` of a notebook's cell that carries all its pictures itself.

    >>> saved("![](a.png)", [Picture("a.png", "image/png", b"ABC")])
    ('![](attachment:picture-1)', {'picture-1': {'image/png': 'QUJD'}})
    """
    embedded, attachments, renamed = [], {}, {}
    for number, picture in enumerate(pictures, 1):
        content, address = base64.b64encode(picture.content).decode(), picture.address
        if address.startswith("data:"):
            embedded.append(content)
            continue
        if not address.startswith("attachment:"):
            address = renamed[address] = f"attachment:picture-{number}"
        attachments[address.removeprefix("attachment:")] = {picture.media_type: content}

    def named(match: re.Match[str]) -> str:
        start, typed = match.start(match.lastindex or 0), match[match.lastindex or 0].rstrip()
        address = renamed.get(unquote(typed.strip()), typed)
        return source[match.start() : start] + address + source[start + len(typed) : match.end()]

    contents = iter(embedded)
    source = _NAMED.sub(named, source)
    return _EMPTIED.sub(lambda match: match[0] + next(contents, ""), source), attachments


def addresses(cell: Cell) -> list[str]:
    """Of the pictures that a cell's text shows, such as `attachment:a.png`."""
    named = _NAMED.findall(cell.source) if cell.kind == "markdown" else []
    return list(dict.fromkeys(unquote("".join(groups).strip()) for groups in named))


def _attached(attachments: object) -> Iterator[tuple[str, str, str]]:
    """The address, media type and base64 of each attachment, in the first form that is drawn."""
    for name, forms in attachments.items() if isinstance(attachments, dict) else ():
        for media_type in MEDIA_TYPES if isinstance(forms, dict) else ():
            if text := forms.get(media_type):
                lines = text if isinstance(text, list) else [text]
                yield f"attachment:{name}", media_type, "".join(map(str, lines))
                break


def _decoded(address: str, media_type: str, text: str) -> Picture | None:
    try:
        # The format stores SVG as text, but JupyterLab pastes it as base64.
        content = text.encode() if "<" in text else base64.b64decode(text)
        address.encode()
    except (binascii.Error, ValueError):
        return None
    return Picture(address, media_type, content) if media_type in MEDIA_TYPES else None
