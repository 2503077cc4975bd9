"""The libraries that a worker must import to open the cases, though no submission names them."""

import re

from grader.model import Suite
from grader.values.types.parcels import pickles_in

_DOTTED = re.compile(rb"[a-z]+(?:\.\w+)+")


def case_imports(suite: Suite) -> str:
    """An `import` for each dotted name in the cases' pickled functions, for `Runner.warm`.

    With `case(f=scipy.special.erf)`, every fork would otherwise import SciPy for itself.
    """
    cases = [
        trial.case.arguments
        for key in suite.keys.values()
        for trials in (key.examples, *(group.trials for group in key.groups))
        for trial in trials
    ]
    names = {name for pickled in pickles_in(cases).values() for name in _DOTTED.findall(pickled)}
    return "\n".join(f"import {name.decode()}" for name in sorted(names))
