"""Which known libraries a submission uses, so that they can be imported before the fork.

Only names from this list reach the server, never a word of the submission.
"""

import re
from collections.abc import Iterable, Iterator

from grader.model import Program
from grader.worker.magics import IDLE_MAGIC

_PARTS = {
    "scipy": (
        "linalg optimize stats sparse sparse.linalg integrate interpolate special signal fft io"
        " ndimage spatial"
    ),
    "sklearn": (
        "linear_model datasets metrics model_selection preprocessing decomposition cluster"
        " ensemble neighbors pipeline svm tree"
    ),
    "statsmodels": "api",
    **dict.fromkeys(("seaborn", "sympy", "ipywidgets", "numba", "networkx", "xarray"), ""),
}
_SIGNS = {
    "pandas": ("pandas",),
    "matplotlib.pyplot": ("matplotlib", "seaborn", "pylab", ".plot", ".hist("),
    # Many import pyplot and draw nothing, and a first drawing costs about 30 ms.
    "matplotlib.backends.backend_agg": ("plt.", "pyplot.", "sns.", "pylab", ".plot", ".hist("),
    "IPython": ("\n%", "\n!", "display(", "IPython", "\nget_ipython", "ipywidgets"),
}
_IMPORT = re.compile(r"(?:import|from) [\w., ]{1,200}")


def libraries_in(sources: Iterable[str]) -> list[str]:
    """The known libraries that these sources use. A notebook's own text will do for one.

    >>> libraries_in(["from scipy import linalg"])
    ['scipy', 'scipy.linalg']
    """
    text = IDLE_MAGIC.sub("", "\n" + "\n".join(sources))
    found = [name for name, signs in _SIGNS.items() if any(sign in text for sign in signs)]
    for line in set(_IMPORT.findall(text)):
        words = set(re.findall(r"\w+", line))
        for package in _PARTS.keys() & words:
            parts = (part for part in _PARTS[package].split() if words.issuperset(part.split(".")))
            found += [package, *(f"{package}.{part}" for part in parts)]
    return sorted(set(found))


def sources_of(program: Program) -> Iterator[str]:
    """The code of its cells and of its sibling modules."""
    yield from (cell.source for cell in program.cells if cell.kind == "code")
    for name, content in program.files.items():
        if name.endswith(".py"):
            yield content.decode("latin-1")


def libraries_of(program: Program) -> list[str]:
    """The known libraries that its cells and its sibling modules use."""
    return libraries_in(sources_of(program))
