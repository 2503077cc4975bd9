import numpy as np

from grader.handout.examples import example
from grader.model import Case, Expected, Script, Trial


def shown(answer, **arguments):
    return example("f", Trial(Case("", arguments), Expected(answer)))


def test_the_call_can_be_pasted():
    arguments = {"X": np.eye(3), "pair": (np.ones((2, 2)), 1), "by": {"a": "b"}, "k": [1, 2]}
    arguments["empty"] = np.zeros((2, 0))
    got = eval(shown(0, **arguments).call, {"np": np, "f": dict})
    np.testing.assert_equal(got, arguments)


def test_round_off_is_hidden_but_a_tiny_answer_is_not():
    assert shown((0.1 + 0.2, np.array([1.0, 1e-17]))).answer == "(0.3, np.array([1., 0.]))"
    assert shown(np.array([1e-17, 2e-17])).answer == "np.array([1.e-17, 2.e-17])"


def test_a_large_example_is_cut_short():
    large = shown(list(range(10_000)), X=np.ones((1000, 50)))
    assert len(large.call) < 1000 and len(large.answer) < 2200


def test_a_scenario_is_shown_as_a_student_would_write_it():
    source = "def pair(me, rng):\n  'Two.'\n  observe('me.f', me.f('me.g')[0], check=close())"
    script = Script("pair", b"", "spec.py", source, frozenset(), True)
    found = example("f", Trial(Case("", {}, script), Expected({"me.f": 0.1 + 0.2})))
    assert (found.call, found.answer) == ("print(f('me.g')[0])", "0.3")
