"""The libraries that a student must install: Gabarito's own, and those of the assignment."""

import re
from collections.abc import Iterable
from importlib import metadata

from grader.program.survey import imported
from grader.session.libraries import libraries_in

DISTRIBUTION = "gabarito"
Libraries = dict[str, list[str]]
"""Each module's name, with the distributions that provide it."""


def assignment_libraries(sources: Iterable[str]) -> Libraries:
    """The installed libraries that `sources` import.

    >>> assignment_libraries(["import os, sklearn.metrics"])
    {'sklearn': ['scikit-learn']}
    """
    code = "\n".join(sources)
    modules = imported(code) - {"grader"}
    if "matplotlib.pyplot" in libraries_in([code]):  # A table's `.plot()` imports it unseen.
        modules.add("matplotlib")
    owners = metadata.packages_distributions()
    return {module: sorted(set(owners[module])) for module in sorted(modules & owners.keys())}


def distributions_of(libraries: Libraries) -> list[str]:
    """The names that pip knows `libraries` by."""
    return sorted({name for names in libraries.values() for name in names})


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
