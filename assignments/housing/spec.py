r"""Least squares on California housing

Each row of the table is a district of California in the 1990 census (Pace and Barry, 1997). You
will predict the median house value, `MedHouseVal`, in units of 100,000 dollars, from four
features: median income, house age, and the average numbers of rooms and of bedrooms. The model
is $y \approx Xw$, with no intercept.

**First type your student id between the quotes of `STUDENT_ID`.** The code there then draws
2,000 districts that are yours alone, so your numbers will differ from the lecture's and from your
classmates'. Leave the rest of that code as it is. Compute each answer in code, and do not round
it. Any method is allowed.
"""

from grader import plot, same_points, variable, written

SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader import student_seed

STUDENT_ID = ""

FEATURES = ["MedInc", "HouseAge", "AveRooms", "AveBedrms"]
housing = pd.read_csv("california_housing.csv")
seed = student_seed(STUDENT_ID)

mine = housing.sample(n=2000, random_state=seed)
X, y = mine[FEATURES].to_numpy(), mine["MedHouseVal"].to_numpy()

few = mine.head(20)
y_few = few["MedHouseVal"].to_numpy()
noise = np.random.default_rng(seed).normal(scale=0.01 * y_few.std(), size=20)
"""

weights = variable(
    points=3,
    statement=r"Find the $\hat w$ that minimises $\|y - Xw\|$. Give it as a DataFrame with "
    '`FEATURES` as its index and one column, named `"weight"`.',
)

residual_norm = variable(
    points=1,
    statement=r"The Euclidean norm of the residual $r = y - X\hat w$.",
)

r_squared = variable(
    points=1,
    statement=r"The number $R^2 = 1 - \|r\|^2 / \|y - \bar y\|^2$, where $\bar y$ is the mean "
    "of $y$.",
)

fitted_plot = plot(
    points=2,
    statement=r"Draw one point for each of your 2,000 districts: the true value $y$ on the "
    r"horizontal axis, and the fitted value $X\hat w$ on the vertical one.",
    check=same_points(),
)

gram_condition = variable(
    points=1,
    statement=r"The condition number of $X^\top X$ in the 2-norm.",
)

shortest_weights = variable(
    points=2,
    statement="Append to $X$ a fifth column that is twice `AveRooms`. The rank stays at 4, so "
    "many weights now fit equally well. Give the shortest such vector, with shape `(5,)`. "
    r"Count singular values below $10^{-10}\sigma_1$ as zero.",
)

rooms_correlation = variable(
    points=1,
    statement="The Pearson correlation of `AveRooms` and `AveBedrms` in `mine`.",
)

pair_conditions = variable(
    points=1,
    statement="Now use only the 20 districts in `few`. Let $P$ hold the columns `AveRooms` and "
    "`AveBedrms`, and $Q$ the columns `MedInc` and `HouseAge`, in those orders. Give a pair: the "
    r"2-norm condition numbers of $P^\top P$ and of $Q^\top Q$.",
)

pair_changes = variable(
    points=2,
    statement="Fit `y_few` with $P$ alone to get $w$, then `y_few + noise` to get $w'$, and find "
    "$|w'_j - w_j| / |w_j|$ for both weights. Do the same with $Q$. Give an array of shape "
    "`(2, 2)`, with $P$ in the first row, in fractions and not percentages.",
)

derivation = written(
    points=3,
    statement=r"Derive the normal equations $X^\top X\hat w = X^\top y$, either from the "
    "orthogonality of the residual or from the gradient. Say why their solution is a minimum, "
    "and when it is unique.",
)

negative_weight = written(
    points=3,
    statement="On the whole table, the weight of `AveRooms` is negative. Does that mean that "
    "more rooms make a house cheaper? Explain, using what you found about `AveRooms` and "
    "`AveBedrms`.",
)
