"""Turn untrusted LaTeX into MathML that holds nothing but maths."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

LONGEST = 3000
# Nested a few times, each of these expands to any size.
_EXPANDS = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator|sideset)")
_ATTRIBUTES = frozenset(
    "accent accentunder columnalign display displaystyle fence form largeop linethickness lspace "  # noqa: SIM905
    "mathvariant maxsize minsize movablelimits rspace scriptlevel stretchy width".split()
)
_PLAIN_VALUE = re.compile(r"[a-z -]{1,30}|-?\d(\.\d{1,6})?[a-z]{0,2}")
# The library runs the rows of these into one line. Each becomes its nearest that is kept apart.
_STAND_INS = {
    **dict.fromkeys(("aligned", "alignedat", "alignat", "flalign", "eqnarray"), "align*"),
    **dict.fromkeys(("gathered", "gather", "multline", "multlined"), "matrix"),
    "dcases": "cases",
}
# With what may follow the name: `alignedat` counts its columns, and `[t]` places a block.
_ENVIRONMENT = re.compile(
    r"\\(begin|end)\s*\{(" + "|".join(_STAND_INS) + r")\*?\}(?:\[[tbc]\])?(?:(?<=[t*\]]\})\{\d\})?"
)
_ROW_BREAK = re.compile(r"\\\\(?:\[-?[\d.]+ ?[a-z]{2}\])?|\\newline\b")


def mathml(latex: str, *, display: bool) -> str:
    """The formula, or its source as code if it cannot be typeset."""
    tree = _parse(latex, display)
    if tree is None:
        tree = Element("code")
        tree.text = latex
    return tostring(tree, encoding="unicode", short_empty_elements=False)


def _parse(latex: str, display: bool) -> Element | None:
    if len(latex) > LONGEST or _EXPANDS.search(latex):
        return None
    try:
        # The library's own string is not escaped: `\text{<script>}` comes out as a tag.
        tree = _rows_apart(latex, "block" if display else "inline")
        for element in tree.iter():
            element.text = element.text and html.unescape(element.text)
            element.attrib = {
                name: value
                for name, value in element.attrib.items()
                if name in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(value)
            }
            if element.text == "|":  # Browsers would space it as "divides", which is \mid.
                element.attrib.update(lspace="0", rspace="0")
    except Exception:  # Its errors share no base class.
        return None
    return tree if _depth(tree) < 60 else None


def _rows_apart(latex: str, display: str) -> Element:
    """Convert, so that each line of the formula stays a line: joined, they say something else."""
    latex = _ENVIRONMENT.sub(lambda found: rf"\{found[1]}{{{_STAND_INS[found[2]]}}}", latex)
    latex = _ROW_BREAK.sub(r"\\\\ ", latex)
    tree: Element = convert_to_element(latex, display=display)
    if _has_loose_break(tree):
        tree = convert_to_element(rf"\begin{{matrix}}{latex}\end{{matrix}}", display=display)
    if _has_loose_break(tree):  # In an environment that we do not know.
        raise ValueError("browsers ignore a line break outside a table")
    return tree


def _has_loose_break(tree: Element) -> bool:
    return any(element.get("linebreak") for element in tree.iter())


def _depth(tree: Element) -> int:
    depth, level = 0, [tree]
    while level := [child for element in level for child in element]:
        depth += 1
    return depth
