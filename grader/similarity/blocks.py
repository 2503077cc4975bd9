"""Reduce code to blocks of statements in which names, comments, layout and order do not show.

It reads tokens, not a syntax tree, so that magics and syntax errors are no obstacle.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

_COMMENT_OR_STRING = re.compile(
    r"""#.*|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)
# A name comes with what follows it, which tells a call or an assignment from a plain use.
_TOKEN = re.compile(r"(\.\s*)?([^\W\d]\w*)(?=\s*(\(|=(?!=)|))|(\.?\d[\w.]*|[^\s(),\\])")
_ANNOTATION = re.compile(r"(?<=\w)\s*:\s*[\w.|]+(?:\[[^=()]*?\]+)?|->.*")
_ONE_LINE_BODY = re.compile(
    r"^(def .*\)[^:()]*:|(?:if|elif|else|for|while)\b(?:[^:\[]|\[[^\]]*\])*:)(?=\s*\w)"
)
_SAYS_NOTHING = re.compile(r'(?:import|from|print|display|pass)\b|[%!@]|[". ]*$|else\s*:$')
_KEYWORDS, _BUILTINS = frozenset(keyword.kwlist), frozenset(dir(builtins))
_ONE_BRACKET = str.maketrans("[{]}", "(())")
_LONGEST_STATEMENT = 600  # Characters. Beyond this it is a table of data.
_MOST_LINES = 200  # Of one statement, docstrings too. Beyond this a bracket was never closed.


class ShapedStatement(Struct, frozen=True, gc=False):
    """`shape` is equal for statements that differ only in names, strings and layout.

    `flow` also needs each name to have been set by a statement of the same shape.
    """

    shape: int
    flow: int
    size: int  # In tokens.
    lines: range  # From 0, in its source.


class CodeBlock(Struct, frozen=True, gc=False):
    """A function, or the top-level statements of a cell between two functions."""

    source: str  # The whole cell or file.
    first_line: int
    statements: tuple[ShapedStatement, ...]


@lru_cache(maxsize=1024)  # Most cells of a notebook are the starter's.
def blocks_of(source: str) -> tuple[CodeBlock, ...]:
    """The blocks of one cell or module.

    >>> one, other = blocks_of("y = 2 * x"), blocks_of("b=(2*a)  # twice")
    >>> one[0].statements == other[0].statements
    True
    """
    found: list[tuple[int, list[ShapedStatement]]] = [(0, [])]
    origins: dict[str, int] = {}  # The shape of the statement that last set each name.
    def_indent = -1  # Of the function that is being read.
    for text, indent, lines in _statements(source):
        defines = text.startswith("def ")
        if indent <= def_indent or (defines and def_indent < 0):
            found.append((lines.start, []))
            origins, def_indent = {}, indent if defines else -1
        if defines:
            parameters = _read(_ANNOTATION.sub("", text.partition("(")[2]), options=False)
            origins.update({name: place for place, name in enumerate(parameters.names, 1)})
        elif not _SAYS_NOTHING.match(text):
            read = _read(text)
            flow = hash((read.shape, *map(origins.get, read.names)))
            found[-1][1].append(ShapedStatement(read.shape, flow, read.size, lines))
            for name in read.assigned:
                origins[name] = read.shape
    return tuple(CodeBlock(source, first, tuple(body)) for first, body in found if body)


def _statements(source: str) -> Iterator[tuple[str, int, range]]:
    """Each statement on one line, without comments and with empty strings; its indent and lines."""
    bare = _COMMENT_OR_STRING.sub(_emptied, source).replace('f""', '""').replace('r""', '""')
    lines = bare.replace("\\\n", "\n").split("\n")
    first = depth = 0
    for stop, line in enumerate(bare.translate(_ONE_BRACKET).split("\n"), 1):
        depth += line.count("(") - line.count(")")
        if (depth > 0 or line[-1:] == "\\") and stop - first < _MOST_LINES:
            continue
        text, span = " ".join(lines[first:stop]), range(first, stop)
        first, depth = stop, 0
        if statement := text.strip()[:_LONGEST_STATEMENT]:
            indent = len(text) - len(text.lstrip())
            if ":" in statement[:-1] and (header := _ONE_LINE_BODY.match(statement)):
                statement = f"{header[0]};{statement[header.end() :]}"
            for place, part in enumerate(statement.split(";")):
                yield part.strip(), indent + place, span


def _emptied(found: re.Match[str]) -> str:
    """Nothing for a comment; for a string an empty one that spans as many lines."""
    return "" if found[0][0] == "#" else '""' + "\\\n" * found[0].count("\n")


class _Read(Struct, frozen=True, gc=False):
    shape: int
    size: int
    names: tuple[str, ...]  # The student's own, in order of first use.
    assigned: tuple[str, ...]


@lru_cache(maxsize=1 << 14)
def _read(text: str, options: bool = True) -> _Read:
    """Number the names that the student chose. With `options`, a call's `axis=` is not one."""
    names: dict[str, int] = {}
    tokens: list[str | int] = []
    assigned: tuple[str, ...] = ()
    called = False
    for dot, name, follows, other in _TOKEN.findall(text):
        if other or dot or name in _KEYWORDS:
            tokens.append(other or name)
            if (other == "=" or name == "in") and not (assigned or called):
                assigned = tuple(names)
        elif (follows == "(" and name in _BUILTINS) or (follows == "=" and called and options):
            tokens.append(name)
        else:
            tokens.append(names.setdefault(name, len(names)))
        called = called or follows == "("
    return _Read(hash(tuple(tokens)), len(tokens), tuple(names), assigned)
