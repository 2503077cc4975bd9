"""Which known libraries a submission uses, so that they can be imported before the fork.

Only names from this list reach the server, never a word of the submission.
"""

import re
from collections.abc import Iterable

_PARTS = {
    "scipy": "linalg optimize stats sparse integrate interpolate special signal",
    "sklearn": "linear_model datasets metrics model_selection preprocessing decomposition",
    **dict.fromkeys(("seaborn", "sympy", "ipywidgets", "numba"), ""),
}
_SIGNS = {
    "pandas": ("pandas",),
    "matplotlib.pyplot": ("matplotlib", "seaborn", "pylab", ".plot", ".hist("),
    "IPython": ("\n%", "\n!", "display", "IPython", "\nget_ipython", "ipywidgets"),
}
_IMPORT = re.compile(r"(?:import|from) [\w., ]{1,200}")


def libraries_in(sources: Iterable[str]) -> list[str]:
    text = "\n" + "\n".join(sources)
    found = [name for name, signs in _SIGNS.items() if any(sign in text for sign in signs)]
    for line in set(_IMPORT.findall(text)):
        words = re.findall(r"\w+", line)
        for package in _PARTS.keys() & words:
            found += [package, *(f"{package}.{p}" for p in _PARTS[package].split() if p in words)]
    return sorted(set(found))
