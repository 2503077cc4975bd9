"""Least squares on California housing"""

# The lesson, with each task's statement, is in solution.ipynb. Students get it less its solutions.

from grader import plot, variable, written

weights = variable(points=3)
residual_norm = variable(points=1)
r_squared = variable(points=1)
fitted_plot = plot(points=2)
gram_condition = variable(points=1)
shortest_weights = variable(points=2)
rooms_correlation = variable(points=1)
pair_conditions = variable(points=1)
pair_changes = variable(points=2)
derivation = written(points=3)
negative_weight = written(points=3)
