"""Turn an assignment's spec, reference and hidden cases into a suite. Alone reads solutions/."""

from grader.suite.building import Build, ensure, personalise
from grader.suite.sources import load_assignment

__all__ = ["Build", "ensure", "load_assignment", "personalise"]
