import pytest
from varied_answers import disguised, short, varied

from grader.similarity import ComparedWork, suspect_pairs
from grader.similarity.blocks import blocks_of


def independent(size, answers=varied):
    return [ComparedWork(f"s{n}", answers(n)) for n in range(size)]


def named(works, starter=()):
    return [(pair.student, pair.other) for pair in suspect_pairs(works, starter)]


def test_ten_disguised_copies_in_a_class_of_200_are_the_top_pairs():
    works = independent(190) + [ComparedWork(f"c{n}", disguised(varied(n), n)) for n in range(10)]
    assert sorted(named(works)) == [(f"s{n}", f"c{n}") for n in range(10)]


@pytest.mark.parametrize("size", [0, 1, 2, 3, 12, 200])
@pytest.mark.parametrize("answers", [short, varied])
def test_independent_answers_name_nobody(size, answers):
    assert named(independent(size, answers)) == []


@pytest.mark.parametrize("size", [1, 4, 11])
def test_three_identical_functions_are_named_in_a_small_class(size):
    works = [*independent(size, lambda n: varied(n)[:3]), ComparedWork("copy", varied(0)[:3])]
    assert named(works) == [("s0", "copy")]


def test_a_ring_of_three_is_three_pairs():
    works = independent(40) + [ComparedWork(f"c{n}", disguised(varied(0), n)) for n in (1, 2)]
    assert sorted(named(works)) == [("c1", "c2"), ("s0", "c1"), ("s0", "c2")]


def test_the_starter_teammates_and_a_common_solution_accuse_nobody():
    given = varied(999)
    twins = [ComparedWork("a", given), ComparedWork("b", given)]
    assert named(independent(30) + twins) == [("a", "b")]
    assert named(independent(30) + twins, starter=given) == []
    assert named(independent(30) + [ComparedWork(key, given, team="A") for key in "ab"]) == []
    assert named(independent(30) + [ComparedWork(f"c{n}", given) for n in range(10)]) == []


def test_right_one_liners_accuse_nobody_however_rare():
    lines = [
        f"def f{n}(X, y):\n    return np.odd{n}(X.T @ X, X.T @ y)[::-1] * {n}" for n in range(9)
    ]
    assert named([*independent(30), ComparedWork("a", lines), ComparedWork("b", lines)]) == []


@pytest.mark.parametrize(("others", "suspect"), [(0, True), (20, False)])
def test_a_shared_mistake_is_evidence_if_it_is_rare(others, suspect):
    mistakes = frozenset({("ridge", "behaviour a"), ("descend", "behaviour b")})
    works = [
        ComparedWork(f"s{n}", varied(n), mistakes=mistakes if n < others else frozenset())
        for n in range(60)
    ]
    works += [
        ComparedWork(key, [varied(999)[0], *varied(key)[1:]], mistakes=mistakes) for key in "ab"
    ]
    found = [(pair.student, pair.other, pair.mistakes) for pair in suspect_pairs(works)]
    assert found == [("a", "b", ("descend", "ridge"))] * suspect


def test_a_pair_shows_each_block_beside_its_copy():
    [pair] = suspect_pairs([*independent(12), ComparedWork("copy", disguised(varied(0), 0))])
    assert len(pair.matches) == 5
    for match in pair.matches:
        assert match.left.text.split("(")[0] == match.right.text.split("(")[0]
        marked = [match.right.text.split("\n")[line] for line in match.right.shared]
        assert marked and not any("My own work" in line for line in marked)


@pytest.mark.parametrize(
    "other",
    [
        "def g(p: np.ndarray, q: int = 1) -> float:\n"
        "\tu = p.sum(axis=0); z = u * q\n\tif z: return u",
        "%%time\ndef g(p,\n      q):\n  '''Doc (\n  '''\n  u = p.sum(\n axis = 0)  # a ' quote\n"
        "  z = u \\\n * q\n  print(z)\n  if (z):\n    return (u)\nbroken = (",
    ],
)
def test_names_layout_and_comments_do_not_show(other):
    def flows(source):
        return [statement.flow for statement in blocks_of(source)[0].statements]

    plain = "def f(x, y):\n    s = x.sum(axis=0)\n    t = s * y\n    if t:\n        return s"
    assert flows(other) == flows(plain) != flows(plain.replace("s * y", "s * x"))
