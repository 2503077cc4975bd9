"""The reference for `housing`. It opens with the spec's SETUP."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from grader import student_seed

STUDENT_ID = ""

FEATURES = ["MedInc", "HouseAge", "AveRooms", "AveBedrms"]
housing = pd.read_csv("california_housing.csv")  # Made by assignments/housing/get_data.py.
seed = student_seed(STUDENT_ID)

mine = housing.sample(n=2000, random_state=seed)
X, y = mine[FEATURES].to_numpy(), mine["MedHouseVal"].to_numpy()

few = mine.head(20)
y_few = few["MedHouseVal"].to_numpy()
noise = np.random.default_rng(seed).normal(scale=0.01 * y_few.std(), size=20)


def fit(A, b):
    return np.linalg.solve(A.T @ A, A.T @ b)


w = fit(X, y)
weights = pd.DataFrame({"weight": w}, index=FEATURES)
residual_norm = np.linalg.norm(y - X @ w)
r_squared = 1 - residual_norm**2 / np.sum((y - y.mean()) ** 2)
gram_condition = np.linalg.cond(X.T @ X)

plt.scatter(y, X @ w, s=4)
plt.xlabel("true value")
plt.ylabel("fitted value")

widened = np.column_stack([X, 2 * mine["AveRooms"]])
shortest_weights = np.linalg.pinv(widened, rtol=1e-10) @ y
rooms_correlation = mine["AveRooms"].corr(mine["AveBedrms"])

P, Q = few[["AveRooms", "AveBedrms"]].to_numpy(), few[["MedInc", "HouseAge"]].to_numpy()
pair_conditions = np.linalg.cond(P.T @ P), np.linalg.cond(Q.T @ Q)
pair_changes = np.array([np.abs(fit(A, noise) / fit(A, y_few)) for A in (P, Q)])
