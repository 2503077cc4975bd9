import itertools

import pytest
from msgspec.structs import replace
from records import result, slope

from grader.gradebook import (
    GroupComment,
    Judgement,
    Marking,
    MarkingStep,
    RubricDirection,
    RubricItem,
    Stored,
    basis_of,
)
from grader.model import Result, Status, Verdict

WRONG = slope(Verdict.WRONG, behaviour="b1")
PDF = Result(status=Status.UNREADABLE)


def stored(outcome, files="first"):
    return Stored(fingerprint=files, result=outcome)


def after(changes):
    return Marking([MarkingStep(id=1, changes=changes)])


def is_stale(task, then, now):
    judgement = Judgement(task=task, student="ana", points=1, max=2, basis=basis_of(then, task))
    return after([judgement]).marks("ana", now)[task].stale


@pytest.mark.parametrize(
    ("now", "stale"),
    [
        (stored(result(WRONG, "It is so."), "second"), False),
        (stored(result(text="It is\r\n so. "), "second"), False),
        (stored(result(text="It is not so."), "second"), True),
        (stored(result(text="It is so. More was found.")), True),
        (stored(result(), "second"), True),
        (stored(result()), True),
        (stored(PDF, "second"), True),
    ],
)
def test_a_written_mark_follows_the_text_alone(now, stale):
    assert is_stale("why", stored(result(text="It is so.")), now) is stale


@pytest.mark.parametrize(
    ("now", "stale"),
    [
        (stored(result(slope(Verdict.WRONG, behaviour="b2"))), False),
        (stored(result()), False),
        (stored(result(WRONG, "Another answer changed."), "second"), False),
        (stored(result(slope(Verdict.WRONG, "def slope(): 1", behaviour="b1")), "second"), True),
        (stored(result(), "second"), True),
    ],
    ids=["new cases", "fixed case", "other task edited", "code edited", "helper fixed"],
)
def test_an_override_survives_a_regrade_but_not_a_changed_answer(now, stale):
    assert is_stale("slope", stored(result(WRONG)), now) is stale


@pytest.mark.parametrize("then", [None, stored(PDF), stored(result())])
def test_marks_given_without_an_answer_go_stale_when_other_files_come(then):
    assert not is_stale("why", then, then)
    assert is_stale("why", then, stored(PDF, "second"))
    assert is_stale("why", then, stored(result(text="Found at last.")))


def score(worth, chosen, *more):
    rubric = [RubricItem(task="why", number=n, text="-", points=p) for n, p in enumerate(worth)]
    mark = Judgement(task="why", student="ana", rubric=tuple(chosen), max=3)
    return after([*rubric, mark, *more]).marks("ana", None)["why"].points


@pytest.mark.parametrize(
    ("chosen", "up", "down"),
    [([0], 1, 3), ([0, 1], 3, 3), ([0, 2], 0.5, 3), ([2], 0, 2.5), ([2, 3], 0, 2.5), ([3], 0, 3)],
)
def test_a_rubric_counts_up_from_zero_or_down_from_full_marks(chosen, up, down):
    worth = [1, 2.5, -0.5, 0]
    assert score(worth, chosen) == up
    assert score(worth, chosen, RubricDirection(task="why", counts_down=True)) == down


def test_a_rubric_that_begins_with_a_deduction_counts_down_whatever_becomes_of_it():
    edited = RubricItem(task="why", number=0, text="-", points=0)
    assert (score([-1, -0.5], [1]), score([-1, -0.5], [1], edited)) == (2.5, 2.5)


def test_no_deduction_and_no_lowered_item_raises_a_score():
    for worth in itertools.product([-1, 0, 1], repeat=3):
        before = score(worth, [0, 1])
        assert worth[2] > 0 or score(worth, [0, 1, 2]) <= before
        for number in (0, 1):
            lowered = RubricItem(task="why", number=number, text="-", points=worth[number] - 1)
            assert score(worth, [0, 1], lowered) <= before


def test_a_comment_on_work_that_was_mended_goes_and_holds_nothing_up():
    then = stored(result(WRONG))
    said = Judgement(task="slope", student="a", comment="No.", max=2, basis=basis_of(then, "slope"))
    assert after([said]).marks("a", then)["slope"].comments == ("No.",)
    assert after([said]).marks("a", stored(result(), "second")) == {}


def test_a_comment_on_a_group_reaches_newcomers_and_outlasts_new_cases():
    then = stored(result(WRONG))
    members = {"ana": basis_of(then, "slope")}
    marking = after(
        [GroupComment(task="slope", way="behaviour b1", text="Rise over run.", members=members)]
    )
    renamed = result(slope(Verdict.WRONG, behaviour="b2"))
    assert marking.marks("bia", then)["slope"].comments == ("Rise over run.",)
    assert marking.marks("ana", stored(renamed))["slope"].comments == ("Rise over run.",)
    assert marking.marks("bia", stored(renamed)) == {}
    assert marking.marks("ana", stored(renamed, "second")) == {}
    assert marking.marks("ana", stored(result())) == {}


def test_a_comment_on_a_group_never_reaches_those_who_did_not_try():
    comment = GroupComment(task="slope", way="missing", text="Check the spelling.")
    assert after([comment]).marks("bia", stored(result(slope(Verdict.MISSING)))) == {}


def test_a_written_mark_goes_stale_when_its_picture_is_replaced():
    def photo(digest, files):
        why = replace(result(text="![](a.png)").tasks[1], attached=digest)
        return stored(Result(status=Status.GRADED, tasks=(why,)), files)

    assert is_stale("why", photo("one", "first"), photo("two", "second"))
    assert not is_stale("why", photo("one", "first"), photo("one", "second"))
    assert not is_stale("why", photo("", "first"), photo("one", "first"))  # Marked with format 1.
