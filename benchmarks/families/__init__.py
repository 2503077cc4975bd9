"""The families of problems on which `verdicts.py` counts false verdicts."""

from families import calculus, least_squares, linear_algebra, scalars, summaries

FAMILIES = [
    family
    for module in (scalars, calculus, linear_algebra, least_squares, summaries)
    for family in module.FAMILIES
]
