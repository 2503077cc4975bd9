"""Turn an assignment's spec, reference and hidden cases into a suite. Alone reads solutions/."""

from grader.suite.building import Build, current_digests, ensure, personalise
from grader.suite.sources import load_assignment

__all__ = ["Build", "current_digests", "ensure", "load_assignment", "personalise"]
