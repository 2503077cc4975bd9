"""Colour code and terminal output with Pygments and Rich, each imported on first use."""

import re
from functools import cache, partial
from typing import Any

from markupsafe import Markup, escape

from grader.explain.bounds import clip, printable, remembered

LONGEST = 40_000
LONGEST_OUTPUT = 4000
# Names, operators, punctuation and space have no colour, and are most of Pygments' markup.
_UNCOLOURED = re.compile(r'<span class="(?:n|nn|o|p|w|err)">([^<]*)</span>')
_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_SPAN = Markup('<span class="{}">{}</span>')
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)


def code(source: str) -> Markup:
    """Python, line for line: no tag spans two lines."""
    return _code(clip(source, LONGEST))


def plain_code(source: str) -> Markup:
    return escape(printable(clip(source, LONGEST)))


def terminal(text: str) -> Markup:
    """What was printed, as a terminal would have left it."""
    return _terminal(clip(text, LONGEST_OUTPUT))


@remembered
def _code(source: str) -> Markup:
    source = printable(source)
    body = source.strip("\n")  # As Pygments would, which would shift the line numbers.
    if not body:
        return escape(source)
    coloured = _UNCOLOURED.sub(r"\1", _highlighter()(body)).removesuffix("\n")
    before, _, after = source.partition(body)
    return Markup(before + coloured + after)


@remembered
def _terminal(text: str) -> Markup:
    pieces = _OVERWRITTEN.sub("", text).rstrip().split("\x1b")
    text = "\x1b".join(map(printable, pieces))
    if len(pieces) == 1:
        return escape(text)
    from rich.text import Text

    styled = Text.from_ansi(text)
    plain, html, end = styled.plain.replace("\x1b", "\ufffd"), Markup(), 0
    for span in styled.spans:  # In order, and apart from each other.
        inside = plain[span.start : span.end]
        html += plain[end : span.start] + _SPAN.format(_classes(span.style), inside)
        end = span.end
    return html + plain[end:]


def _classes(style: Any) -> str:
    """Jupyter's names for bold and for the 16 basic colours. Any other style is left out."""
    classes = ["ansi-bold"] if style.bold else []
    if style.color and (number := style.color.number) in range(2 * len(_COLOURS)):
        classes.append(f"ansi-{_COLOURS[number % len(_COLOURS)]}-fg")
    return " ".join(classes)


@cache
def _highlighter() -> Any:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    # IPython's lexer would add the import of IPython, only to colour the magics.
    return partial(highlight, lexer=PythonLexer(), formatter=HtmlFormatter(nowrap=True))
