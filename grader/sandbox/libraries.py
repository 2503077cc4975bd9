"""Which known libraries a submission uses, so that they can be imported before the fork.

Only names from this list reach the server, never a word of the submission.
"""

import re
from collections.abc import Iterable

_PARTS = {
    "scipy": "linalg optimize stats sparse integrate interpolate special signal",
    "sklearn": "linear_model datasets metrics model_selection preprocessing decomposition",
}
_SIGNS = {
    "pandas": ("pandas",),
    "matplotlib.pyplot": ("matplotlib", "seaborn", "pylab", ".plot", ".hist("),
    "IPython": ("\n%", "\n!", "display", "IPython", "\nget_ipython", "ipywidgets"),
}
_IMPORTED = re.compile(r"(?:import|from) +(scipy|sklearn|seaborn|sympy|ipywidgets)\b(.{0,200})")


def libraries_in(sources: Iterable[str]) -> list[str]:
    text = "\n" + "\n".join(sources)
    found = [name for name, signs in _SIGNS.items() if any(sign in text for sign in signs)]
    for package, rest in _IMPORTED.findall(text):
        parts = [part for part in _PARTS.get(package, "").split() if part in rest]
        found += [package, *(f"{package}.{part}" for part in parts)]
    return list(dict.fromkeys(found))
