"""Messages as HTML with no Markdown library: a notebook typesets the maths in its outputs."""

import re

from markupsafe import Markup, escape

from grader.explain.bounds import printable

_CODE = re.compile(r"`([^`]+)`")


def sentence(text: str) -> Markup:
    """Escape `text`, and set what is between backticks as code.

    >>> sentence("`a < b` fails.")
    Markup('<code>a &lt; b</code> fails.')
    """
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(printable(text)))))


# The names by which `prose` offers its fuller versions.
sentence_with_gaps = inline = markdown = sentence
