"""Pure comparison and diagnosis of answers, with tolerances measured at build time."""

from grader.checks.custom import as_check, each, is_explicit, needs, resembles, satisfies
from grader.checks.distribution import draws_for, same_distribution
from grader.checks.equivalent import any_order, up_to_scale, up_to_sign
from grader.checks.noise import calibrate, jitter, rescaled
from grader.checks.plots import same_points
from grader.checks.spans import same_span
from grader.checks.structure import close

__all__ = [
    "any_order",
    "as_check",
    "calibrate",
    "rescaled",
    "close",
    "draws_for",
    "each",
    "is_explicit",
    "jitter",
    "needs",
    "resembles",
    "same_distribution",
    "same_points",
    "same_span",
    "satisfies",
    "up_to_scale",
    "up_to_sign",
]
