"""Known mistakes for `housing`. Each takes the reference's variables by name."""

import numpy as np
import pandas as pd
from numpy.linalg import cond, lstsq, norm

from grader import mistake


@mistake(
    "weights",
    hint="These weights come from a model with an intercept. "
    "In scikit-learn, pass `fit_intercept=False`.",
)
def fits_an_intercept(X, y, FEATURES):
    return pd.DataFrame({"weight": lstsq(X - X.mean(axis=0), y - y.mean())[0]}, index=FEATURES)


@mistake("weights", hint="These are the lecture's weights, from the whole table. Use your X and y.")
def fits_the_whole_table(housing, FEATURES):
    w = lstsq(housing[FEATURES], housing["MedHouseVal"])[0]
    return pd.DataFrame({"weight": w}, index=FEATURES)


@mistake("residual_norm", hint="This is ‖r‖², which is what `lstsq` reports. Take its square root.")
def keeps_the_square(residual_norm):
    return residual_norm**2


@mistake("residual_norm", hint="This is the root mean square error. The norm does not divide by n.")
def gives_the_rms_error(residual_norm, y):
    return residual_norm / np.sqrt(len(y))


@mistake("r_squared", hint="R² compares your fit with predicting the mean: subtract ȳ from y.")
def does_not_centre(residual_norm, y):
    return 1 - (residual_norm / norm(y)) ** 2


@mistake("r_squared", hint="R² equals the squared correlation only in a model with an intercept.")
def squares_the_correlation(X, w, y):
    return np.corrcoef(X @ w, y)[0, 1] ** 2


@mistake("gram_condition", hint="This is cond(X). Forming XᵀX squares every singular value.")
def does_not_form_the_gram_matrix(X):
    return cond(X)


@mistake(
    "shortest_weights",
    hint="A zero for the new column fits just as well, but sharing the weight between the two "
    "proportional columns gives a shorter vector.",
)
def ignores_the_new_column(w):
    return np.append(w, 0)


@mistake("pair_conditions", hint="These belong to P and Q. The task asks about PᵀP and QᵀQ.")
def does_not_square_the_pair(P, Q):
    return cond(P), cond(Q)


@mistake("pair_changes", hint="These are percentages. Give fractions: 0.05 for 5%.")
def gives_percentages(pair_changes):
    return 100 * pair_changes
