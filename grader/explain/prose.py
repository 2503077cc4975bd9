"""Render Markdown with maths. HTML in it stays text, and nothing in it makes a request."""

import hashlib
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.explain.bounds import clip, printable, remembered

LONGEST = 20_000
LONGEST_HTML = 300_000
MOST_WORK = 50_000


def markdown(text: str, links: bool = False) -> Markup:
    """Only the author's text is given `links`: a student's could lead a marker anywhere."""
    return (_with_links if links else _blocks)(clip(text, LONGEST))


def inline(text: str) -> Markup:
    """One line of Markdown, with no paragraph around it."""
    return _inline(clip(text, LONGEST))


def picture_id(address: str) -> str:
    """What the placeholder of the picture at `address` holds, in place of a student's own text."""
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()[:12]


@remembered
def sentence(text: str) -> Markup:
    """A message: `code` and $maths$ only, so that a * or a _ in it means itself."""
    return Markup(_sentence_parser(maths=True).renderInline(printable(text)))


@remembered
def sentence_with_gaps(text: str) -> Markup:
    """A message whose `{placeholders}` are still to be filled, so braces are not LaTeX's."""
    return Markup(_sentence_parser(maths=False).renderInline(text))


@remembered
def _blocks(text: str) -> Markup:
    text = printable(text)
    lines = text.split("\n")
    # The parser reads all that follows each display that is never closed, and pads each row of a
    # table to its header's width: either way, a short text can ask for a great deal of work.
    displays = text.count("$$") + text.count("\\begin")
    columns = max(line.count("|") for line in lines)
    if (displays + 5 * columns) * len(lines) > MOST_WORK:
        return escape(text)
    rendered = _parser(links=False).render(text)
    return Markup(rendered) if len(rendered) <= LONGEST_HTML else escape(text)


@remembered
def _with_links(text: str) -> Markup:
    return Markup(_parser(links=True).render(text))


@remembered
def _inline(text: str) -> Markup:
    return Markup(_parser(links=False).renderInline(printable(text)))


@cache
def _parser(*, links: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    if not links:
        parser.disable(["link", "autolink"])  # References stay: a starter's anchors are such.
    parser.use(dollarmath_plugin, renderer=_formula, allow_labels=False, double_inline=True)
    parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, {"display_mode": True}))
    parser.add_render_rule("image", _picture_placeholder)
    parser.core.ruler.push("lower_headings", _lower_headings)
    return parser


@cache
def _sentence_parser(*, maths: bool) -> MarkdownIt:
    parser = MarkdownIt("zero").enable("backticks")
    if maths:
        parser.use(dollarmath_plugin, renderer=_formula, allow_space=False)
    return parser


def _picture_placeholder(_: object, tokens: Any, at: int, *__: object) -> str:
    """A page that has the picture puts it here: see `pages/pictures.py`."""
    id = picture_id(unquote(tokens[at].attrs["src"]))
    return f'<span data-picture="{id}">[{escape(tokens[at].content)}]</span>'


def _formula(latex: str, options: dict[str, Any]) -> str:
    from grader.explain.maths import mathml

    return mathml(latex, display=options["display_mode"])


def _lower_headings(state: Any) -> None:
    """Keep a text's headings below those of the page that holds it."""
    for token in state.tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"
