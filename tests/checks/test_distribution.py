"""`same_distribution`: right methods pass, wrong ones are told how they differ."""

import math

import numpy as np
import pytest
import scipy.stats

from grader.checks import same_distribution, two_samples
from grader.model import AssignmentError, Expected, Verdict
from grader.values.types.draws import drawn
from grader.values.wire import as_answer

COUNT = 2000
CORRELATED = np.array([[1, 0.6], [0.6, 1]])


def judged(got, want, count=COUNT):
    samples = []
    for seed, method in enumerate((got, want)):
        rng = np.random.default_rng(seed)
        samples.append(as_answer(drawn(lambda: method(rng), [], count)))  # noqa: B023
    return same_distribution(count).compare(samples[0], Expected(samples[1]), {})


def box_muller(r):
    return math.sqrt(-2 * math.log(r.random())) * math.cos(2 * math.pi * r.random())


def centred(values):
    return values - values.mean()


def until_heads(r):
    return ["T"] * (r.geometric(0.5) - 1) + ["H"]


RIGHT = {
    "normal": (box_muller, lambda r: r.normal()),
    "heavy tails": (lambda r: r.normal() / r.normal(), lambda r: r.standard_cauchy()),
    "round-off in discrete values": (lambda r: 0.1 * r.integers(9), lambda r: r.integers(9) / 10),
    "single precision": (lambda r: np.float32(r.integers(9) / 10), lambda r: r.integers(9) / 10),
    "a sum of zero": (
        lambda r: centred(r.normal(size=4) + 50),
        lambda r: centred(r.normal(size=4)),
    ),
    "a sum of one": (
        lambda r: np.diff([0, *np.sort(r.random(2)), 1]),
        lambda r: r.dirichlet([1] * 3),
    ),
    "a permutation": (lambda r: np.argsort(r.random(5)).tolist(), lambda r: r.permutation(5)),
    "truth": (lambda r: r.random() < 0.3, lambda r: bool(r.binomial(1, 0.3))),
    "words": (lambda r: "HT"[r.integers(2)], lambda r: str(r.choice(["T", "H"]))),
    "any length": (until_heads, until_heads),
    "keys": (lambda r: {"b": 1, "a": r.random()}, lambda r: {"a": r.random(), "b": 1}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_another_right_method_passes(name):
    assert judged(*RIGHT[name]).passed


@pytest.mark.parametrize(
    ("got", "want", "words"),
    [
        (lambda r: r.normal(0, 4), lambda r: r.normal(0, 2), "too spread out"),
        (lambda r: r.normal(0.4), lambda r: r.normal(), "too large"),
        (lambda r: 1e-12 * r.normal(-1), lambda r: 1e-12 * r.normal(), "too small"),
        (lambda r: 1e6 + r.normal(1), lambda r: 1e6 + r.normal(), "too large"),
        (lambda r: r.exponential(2), lambda r: r.exponential(1 / 2), "draws"),
        (lambda r: r.uniform(-1.5, 1.5), lambda r: r.normal(), "not the right distribution"),
        (lambda r: r.integers(1, 6), lambda r: r.integers(1, 7), "never do"),
        (lambda r: r.integers(0, 7), lambda r: r.integers(1, 7), "never occur"),
        (lambda r: r.random() < 0.7, lambda r: r.random() < 0.3, "probabilities"),
        (lambda r: "HHT"[r.integers(3)], lambda r: "HT"[r.integers(2)], "probabilities"),
        (lambda r: np.random.default_rng(0).normal(), lambda r: r.normal(), "seed"),
        (lambda r: r.integers(5, size=5), lambda r: r.permutation(5), "together"),
        (lambda r: np.full(3, r.normal()), lambda r: r.normal(size=3), "together"),
        (
            lambda r: r.normal(size=2),
            lambda r: r.multivariate_normal([0, 0], CORRELATED),
            "together",
        ),
        (lambda r: r.normal(0, 1.05, 200), lambda r: r.normal(size=200), "."),
        (lambda r: until_heads(r) + until_heads(r), until_heads, "."),
    ],
)
def test_a_wrong_method_fails_and_is_told_how(got, want, words):
    found = judged(got, want)
    assert found.verdict is Verdict.WRONG and words in found.message.text


@pytest.mark.parametrize(
    ("got", "verdict"),
    [
        (lambda r: None, Verdict.NOTHING),
        (lambda r: r.normal() if r.random() < 0.99 else None, Verdict.NOTHING),
        (lambda r: r.normal(size=2), Verdict.SHAPE),
        (lambda r: "1", Verdict.TYPE),
        (lambda r: r.normal, Verdict.TYPE),
        (lambda r: np.nan, Verdict.NAN),
    ],
)
def test_what_is_no_draw_is_named(got, verdict):
    assert judged(got, lambda r: r.normal(), 200).verdict is verdict


def test_an_answer_may_itself_be_the_sample():
    rng, check = np.random.default_rng(0), same_distribution(1)
    want = Expected(rng.normal(size=5000))
    assert check.compare(rng.normal(size=5000).tolist(), want, {}).passed
    assert not check.compare(rng.normal(size=5000) * 1.5, want, {}).passed
    assert check.compare(rng.normal(size=9), want, {}).verdict is Verdict.SHAPE
    with pytest.raises(AssignmentError, match="at least 200"):
        check.compare([1.0], Expected([1.0]), {})


def test_the_bound_on_the_tail_is_a_bound_and_a_close_one():
    total, first = 600, 300
    side = np.repeat([3, 40, 300, 590], 20)
    count = np.minimum(side // 2 + 1 + np.tile(np.arange(20) * 3, 4), np.minimum(side, first))
    exact = scipy.stats.hypergeom.logsf(count - 1, total, side, first)
    bound = two_samples._log_tail(count, side, first, total)
    assert (bound >= exact - 1e-9).all() and (bound - exact)[exact < -10].max() < 0.1


def test_false_alarms_are_no_more_frequent_than_allowed(monkeypatch):
    monkeypatch.setattr(two_samples, "FALSE_ALARM", 0.1)  # High enough to count.
    rng, check = np.random.default_rng(0), same_distribution(1)
    pairs = [
        rng.poisson(3, (2, 200)) if n % 2 else rng.normal(size=(2, 200, 2)) for n in range(200)
    ]
    assert sum(not check.compare(a, Expected(b), {}).passed for a, b in pairs) <= 20


def test_each_call_gets_fresh_data_and_its_answer_is_kept_as_it_was():
    buffer = np.zeros(1)

    def careless(items, rng):
        buffer[0] = items.pop() + rng.random()
        return buffer

    draws = drawn(careless, [[1.0], np.random.default_rng(0)], 5).items
    assert len(set(draws.ravel())) == 5 and ((draws > 1) & (draws < 2)).all()
