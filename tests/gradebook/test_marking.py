import pytest
from records import result, slope

from grader.gradebook import GroupComment, Judgement, Marking, RubricItem, Stored, basis_of
from grader.model import Result, Status, Verdict

WRONG = slope(Verdict.WRONG, behaviour="b1")
PDF = Result(status=Status.UNREADABLE)


def stored(outcome, files="first"):
    return Stored(fingerprint=files, result=outcome)


def is_stale(task, then, now):
    judgement = Judgement(task=task, student="ana", points=1, max=2, basis=basis_of(then, task))
    return Marking([judgement]).marks("ana", now)[task].stale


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


@pytest.mark.parametrize(
    ("chosen", "points"),
    [((1,), 1), ((1, 2), 3), ((1, 3), 0.5), ((3,), 2.5), ((3, 4), 2.5), ((4,), 0), ((9,), None)],
)
def test_credits_add_up_and_lone_deductions_come_off_full_marks(chosen, points):
    worth = {1: 1, 2: 2.5, 3: -0.5, 4: 0}
    rubric = [RubricItem(task="why", number=n, text=f"#{n}", points=p) for n, p in worth.items()]
    marking = Marking([*rubric, Judgement(task="why", student="ana", rubric=chosen, max=3)])
    assert marking.marks("ana", None)["why"].points == points


def test_a_comment_on_a_group_reaches_newcomers_and_outlasts_new_cases():
    then = stored(result(WRONG))
    members = {"ana": basis_of(then, "slope")}
    marking = Marking(
        [GroupComment(task="slope", way="behaviour b1", text="Rise over run.", members=members)]
    )
    renamed = result(slope(Verdict.WRONG, behaviour="b2"))
    assert marking.marks("bia", then)["slope"].comments == ("Rise over run.",)
    assert marking.marks("ana", stored(renamed))["slope"].comments == ("Rise over run.",)
    assert marking.marks("bia", stored(renamed)) == {}
    assert marking.marks("ana", stored(renamed, "second")) == {}
    assert marking.marks("ana", stored(result())) == {}
