"""Reduce code to blocks of statements in which names, comments, layout and order do not show.

It reads tokens, not a syntax tree, so that magics and syntax errors are no obstacle.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_COMMENT_OR_STRING = re.compile(
    r"""#.*|(?:\b[rRbBfFuU]{1,2})?(?:\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)"""
)
# A name comes with what follows it, which tells a call or an assignment from a plain use.
_TOKEN = re.compile(r"(\.\s*)?([^\W\d]\w*)(?=\s*(\(|=(?!=)|))|(\.?\d[\w.]*|[^\s(),\\])")
_ANNOTATION = re.compile(r"(?<=\w)\s*:\s*[\w.|]+(?:\[[^=()]*?\]+)?|->.*")
_ONE_LINE_BODY = re.compile(
    r"^(def .*\)[^:()]*:|(?:if|elif|else|for|while)\b(?:[^:\[]|\[[^\]]*\])*:)(?=\s*\w)"
)
_SAYS_NOTHING = re.compile(r'(?:import|from|print|display|pass)\b|[%!@]|[". ]*$|else\s*:$')
_KEYWORDS, _BUILTINS = frozenset(keyword.kwlist), frozenset(dir(builtins))
_LONGEST_STATEMENT = 600  # Characters. Beyond this it is a table of data, or an unclosed bracket.


class Statement(NamedTuple):
    """`shape` is equal for statements that differ only in names, strings and layout.

    `flow` also needs each name to have been set by a statement of the same shape.
    """

    shape: int
    flow: int
    size: int  # In tokens.
    lines: range  # From 0, in its source.


class Block(NamedTuple):
    """A function, or the top-level statements of a cell between two functions."""

    source: str  # The whole cell or file.
    first_line: int
    statements: tuple[Statement, ...]


@lru_cache(maxsize=1024)  # Most cells of a notebook are the starter's.
def blocks_of(source: str) -> tuple[Block, ...]:
    """The blocks of one cell or module.

    >>> one, other = blocks_of("y = 2 * x"), blocks_of("b=(2*a)  # twice")
    >>> one[0].statements == other[0].statements
    True
    """
    found: list[tuple[int, list[Statement]]] = [(0, [])]
    origins: dict[str, int] = {}  # The shape of the statement that last set each name.
    def_indent = -1  # Of the function that is being read.
    for text, indent, lines in _statements(source):
        defines = text.startswith("def ")
        if indent <= def_indent or (defines and def_indent < 0):
            found.append((lines.start, []))
            origins, def_indent = {}, indent if defines else -1
        if defines:
            parameters = _read(_ANNOTATION.sub("", text.partition("(")[2]), keep_keywords=False)
            origins.update({name: place for place, name in enumerate(parameters.names, 1)})
        elif not _SAYS_NOTHING.match(text):
            shape, size, names, assigned = _read(text)
            flow = hash((shape, *[origins.get(name, 0) for name in names]))
            found[-1][1].append(Statement(shape, flow, size, lines))
            origins.update(dict.fromkeys(assigned, shape))
    return tuple(Block(source, first, tuple(body)) for first, body in found if body)


def _statements(source: str) -> Iterator[tuple[str, int, range]]:
    """Each statement on one line, without comments and with empty strings; its indent and lines."""
    bare = _COMMENT_OR_STRING.sub(_emptied, source)
    text, first, depth = "", 0, 0
    for number, line in enumerate(bare.split("\n")):
        if not text:
            first = number
        text += line.rstrip().removesuffix("\\") + " "
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if (depth > 0 or line.endswith("\\")) and len(text) < _LONGEST_STATEMENT:
            continue
        if stripped := text.strip()[:_LONGEST_STATEMENT]:
            indent, lines = len(text) - len(text.lstrip()), range(first, number + 1)
            for place, part in enumerate(_ONE_LINE_BODY.sub(r"\1;", stripped).split(";")):
                yield part.strip(), indent + place, lines
        text, depth = "", 0


def _emptied(found: re.Match[str]) -> str:
    """Nothing for a comment; for a string an empty one that spans as many lines."""
    return "" if found[0][0] == "#" else '""' + "\\\n" * found[0].count("\n")


class _Read(NamedTuple):
    shape: int
    size: int
    names: tuple[str, ...]  # The student's own, in order of first use.
    assigned: tuple[str, ...]


@lru_cache(maxsize=1 << 14)
def _read(text: str, keep_keywords: bool = True) -> _Read:
    """Number the names that the student chose. With `keep_keywords`, `axis=` is not one of them."""
    names: dict[str, int] = {}
    tokens: list[str | int] = []
    assigned: tuple[str, ...] = ()
    called = False
    for dot, name, follows, other in _TOKEN.findall(text):
        if (other == "=" or name == "in") and not (assigned or called):
            assigned = tuple(names)
        fixed = (
            dot
            or name in _KEYWORDS
            or (follows == "(" and name in _BUILTINS)
            or (follows == "=" and called and keep_keywords)
        )
        called = called or follows == "("
        tokens.append(other or (name if fixed else names.setdefault(name, len(names))))
    return _Read(hash(tuple(tokens)), len(tokens), tuple(names), assigned)
