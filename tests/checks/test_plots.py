"""Plots are judged by the points that they show."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from grader.checks import calibrate, same_points
from grader.model import AssignmentError
from grader.values import wire
from grader.worker.figures import drawn

X, Y = np.random.default_rng(0).uniform(1, 5, (2, 40))
GRID = np.meshgrid(np.linspace(1, 5, 200), np.linspace(1, 5, 200))


def figures(*drawings):
    made = [Figure() for _ in drawings]
    for figure, draw in zip(made, drawings, strict=True):
        draw(figure.subplots())
    return wire.decode(wire.encode([drawn(figure) for figure in made]))


def reference(ax):
    ax.scatter(X, Y)
    ax.plot([1, 5], [1, 5])


def judge(*drawings, want=reference, **options):
    check = same_points(**options)
    return check.compare(figures(*drawings), calibrate(check, figures(want), {}), {})


def with_seaborn(ax):
    import seaborn

    seaborn.scatterplot(x=X, y=Y, hue=X > 3, ax=ax)


def with_guides(ax):
    ax.plot(X[::-1], Y[::-1], ".")
    ax.plot(np.linspace(0, 6, 500), np.linspace(0, 6, 500), "--")
    ax.axhline(2, marker="o")
    ax.axline((0, 0), slope=1)
    ax.scatter(X.mean(), Y.mean())


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ax.plot(X, Y, "o"),
        lambda ax: ax.plot(X, Y),
        lambda ax: ax.scatter(X[:, None], Y * (1 + 1e-6), c=X),
        lambda ax: [ax.scatter(x, y) for x, y in sorted(zip(X, Y, strict=True))],
        lambda ax: [ax.plot(x, y, "k.") for x, y in zip(X, Y, strict=True)],
        lambda ax: pd.DataFrame({"x": X, "y": Y}).plot.scatter("x", "y", ax=ax),
        lambda ax: ax.errorbar(X, Y, yerr=0.2, fmt="o", capsize=2),
        lambda ax: (ax.hist(X), ax.twinx().scatter(X, Y)),
        lambda ax: ax.bar(X, Y),
        lambda ax: (ax.scatter(X, Y), ax.scatter(X, X)),
        lambda ax: (ax.scatter(X, Y), ax.plot([*X, 6], [*Y, 6])),
        with_seaborn,
        with_guides,
    ],
)
def test_the_same_points_pass_however_they_are_drawn(draw):
    assert judge(draw).passed


def test_the_plot_may_be_any_of_the_figures():
    assert judge(lambda ax: ax.hist(X), reference, lambda ax: ax.imshow(np.eye(2))).passed


@pytest.mark.parametrize(
    ("draw", "verdict", "words"),
    [
        (lambda ax: None, "blank", "No plot"),
        (lambda ax: ax.scatter(X, Y, alpha=0), "blank", "No plot"),
        (lambda ax: [ax.plot(x, y) for x, y in zip(X, Y, strict=True)], "blank", "No plot"),
        (lambda ax: ax.scatter(Y, X), "swapped", "swapped"),
        (lambda ax: ax.scatter(X[:30], Y[:30]), "some-entries", "10 of the 40"),
        (lambda ax: ax.plot([*X, 6], [*Y, 6]), "some-entries", "do not belong"),
        (lambda ax: ax.scatter(X, Y + 0.01), "wrong", "the y values are not"),
        (lambda ax: ax.scatter(np.sort(X), Y), "wrong", "paired"),
        (lambda ax: ax.scatter(*GRID), "wrong", "No plot shows"),
        (lambda ax: (ax.scatter(*GRID), ax.scatter(X, Y)), "some-entries", "do not belong"),
        (lambda ax: ax.plot(np.r_[X, GRID[0].flat], np.r_[Y, GRID[1].flat]), "wrong", "No plot"),
    ],
)
def test_other_points_fail_and_are_told_why(draw, verdict, words):
    found = judge(draw)
    assert found.verdict == verdict and words in str(found.message)


def test_labels_and_scales_count_only_when_asked():
    def dressed(ax):
        reference(ax)
        ax.set(xlabel="real", ylabel="ajustado", yscale="log")

    assert judge(reference, want=dressed).passed
    assert judge(reference, want=dressed, labels=True).verdict == "labels"
    assert "`log`" in str(judge(reference, want=dressed, scales=True).message)
    assert judge(reference, dressed, want=dressed, labels=True, scales=True).passed
    assert same_points(labels=True).form(figures(reference)).verdict == "labels"


def test_on_a_log_axis_small_values_count():
    loss = 10.0 ** -np.arange(12)
    assert judge(lambda ax: ax.plot(loss), want=lambda ax: ax.semilogy(loss)).passed
    assert not judge(lambda ax: ax.plot(loss + 1e-8), want=lambda ax: ax.semilogy(loss)).passed


def test_the_references_lines_count_only_when_asked():
    assert not judge(lambda ax: ax.scatter(X, Y), lines=True).passed
    assert judge(reference, lines=True).passed


def test_a_task_can_name_one_of_the_references_figures():
    want = figures(lambda ax: ax.plot(X), reference)
    for check, passed in [(same_points(), False), (same_points(figure=1), True)]:
        assert check.compare(figures(reference), calibrate(check, want, {}), {}).passed is passed


def test_a_reference_that_draws_nothing_is_the_authors_fault():
    with pytest.raises(AssignmentError, match="draws no points"):
        calibrate(same_points(), [], {})
