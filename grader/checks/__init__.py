"""Pure comparison and diagnosis of answers, with tolerances measured at build time."""

from grader.checks.custom import as_check, each, needs, resembles, satisfies
from grader.checks.equivalent import any_order, up_to_scale, up_to_sign
from grader.checks.noise import JITTERS, calibrate, jitter, uninformative
from grader.checks.plots import same_points
from grader.checks.spans import same_span
from grader.checks.structure import close

__all__ = [
    "JITTERS",
    "any_order",
    "as_check",
    "calibrate",
    "close",
    "each",
    "jitter",
    "needs",
    "resembles",
    "same_points",
    "same_span",
    "satisfies",
    "uninformative",
    "up_to_scale",
    "up_to_sign",
]
