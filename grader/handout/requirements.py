"""The libraries that a student must install: Gabarito's own, and those of the assignment."""

import re
from collections.abc import Iterable
from importlib import metadata

from grader.program.survey import imported
from grader.session.libraries import libraries_in

DISTRIBUTION = "gabarito"


def assignment_libraries(sources: Iterable[str]) -> dict[str, list[str]]:
    """The installed libraries that `sources` import: each module's name, with its distributions.

    >>> assignment_libraries(["import os, sklearn.metrics"])
    {'sklearn': ['scikit-learn']}
    """
    code = "\n".join(sources)
    modules = imported(code) - {"grader"}
    if "matplotlib.pyplot" in libraries_in([code]):  # A table's `.plot()` imports it unseen.
        modules.add("matplotlib")
    owners = metadata.packages_distributions()
    return {module: sorted(set(owners[module])) for module in sorted(modules & owners.keys())}


def with_least_version(distribution: str) -> str:
    """The requirement as Gabarito states it, or the bare name if Gabarito does not need it.

    >>> with_least_version("numpy"), with_least_version("statsmodels")
    ('numpy>=2', 'statsmodels')
    """
    for requirement in metadata.requires(DISTRIBUTION) or ():
        name = re.split(r"[^\w.-]", requirement)[0]
        if name.casefold() == distribution.casefold() and ";" not in requirement:
            return requirement
    return distribution
