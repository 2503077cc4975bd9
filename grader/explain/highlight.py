"""Colour code and terminal output with Pygments and nbconvert, each imported on first use."""

import re
from functools import cache, partial
from typing import Any

from markupsafe import Markup, escape

from grader.explain.bounds import clip, printable, remembered

LONGEST = 40_000
LONGEST_OUTPUT = 4000
# Names, operators, punctuation and space have no colour, and are most of Pygments' markup.
_UNCOLOURED = re.compile(r'<span class="(?:n|nn|o|p|w|err)">([^<]*)</span>')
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
    from nbconvert.filters import ansi2html, strip_ansi

    try:
        coloured = ansi2html(text)
    except (IndexError, ValueError):  # A colour code that is cut short.
        coloured = escape(strip_ansi(text))
    return Markup(coloured.replace("\x1b", ""))


@cache
def _highlighter() -> Any:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    # IPython's lexer would add the import of IPython, only to colour the magics.
    return partial(highlight, lexer=PythonLexer(), formatter=HtmlFormatter(nowrap=True))
