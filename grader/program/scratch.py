"""Tell a cell of scratch code from an answer in words that was typed into a code cell."""

import ast
import re

from grader.program.survey import is_python

# Fewer words than this label the code, as in `print("condition number", c)`. More may be an
# answer, and it is better that a marker reads some scratch work than that an answer is lost.
_WORDS_OF_AN_ANSWER = 4
_COMMENT_OR_STRING = re.compile(r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\n]*"|'[^'\n]*'""")
_DOES_SOMETHING = (ast.Call, ast.Assign, ast.Attribute, ast.Subscript, ast.BinOp, ast.alias)


def is_scratch(source: str) -> bool:
    """Whether a cell's `source` is working code that says next to nothing in words.

    >>> is_scratch("np.linalg.cond(X)  # Try it"), is_scratch("# It is unique."), is_scratch("Yes")
    (True, False, False)
    """
    prose = " ".join(_COMMENT_OR_STRING.findall(source))
    if len(re.findall(r"[^\W\d_]{2,}", prose)) >= _WORDS_OF_AN_ANSWER or not is_python(source):
        return False
    try:
        return any(isinstance(node, _DOES_SOMETHING) for node in ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):  # It is Python but for its magics.
        return True
