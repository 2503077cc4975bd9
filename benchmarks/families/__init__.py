"""The families of problems on which `verdicts.py` counts false verdicts."""

from families import calculus, held_out, least_squares, linear_algebra, scalars, summaries

FAMILIES = [
    family
    for module in (scalars, calculus, linear_algebra, least_squares, summaries, held_out)
    for family in module.FAMILIES
]
