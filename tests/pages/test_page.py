import re

import msgspec
import numpy as np
import pytest
from pages.made import (
    HEIGHT,
    PROJECT,
    WHY,
    Read,
    graded,
    group,
    off_line,
    outcome,
    outline,
    render,
    shown,
)

from grader.explain import headline
from grader.i18n import Language
from grader.model import (
    Excerpt,
    Grade,
    Lateness,
    Mark,
    Message,
    Note,
    Output,
    Place,
    RanCell,
    Status,
    Verdict,
    msg,
)
from grader.pages.feedback import Pages
from grader.program.written import given


def text(*args, **options):
    return Read(render(*args, **options)).text


def test_the_headline_prefers_cause_then_hint_then_case_then_verdict():
    practice = shown(message=Message("seen"))
    cause = Note(message=Message("cause"))
    hinted = (group("a", practice=practice), group("b", hint="hint"))
    assert str(headline(outcome(groups=hinted, cause=cause))) == "cause"
    assert str(headline(outcome(groups=hinted))) == "hint"
    assert str(headline(outcome(groups=(group("a"), group("b", practice=practice))))) == "seen"
    assert "wrong sign" in str(headline(outcome(groups=(group(verdict=Verdict.SIGN),))))


def test_every_verdict_has_a_sentence_of_its_own():
    assert len({str(headline(outcome(verdict=verdict))) for verdict in Verdict}) == len(Verdict)


def test_each_cause_is_given_once_and_none_is_left_out():
    groups = (
        group("tall", hint="Divide by b·b."),
        group("wide", hint="Divide by b·b."),
        group("flat", Verdict.RAISED, exception="LinAlgError"),
        group("easy", Verdict.PASSED),
    )
    tasks = text(graded(outcome(groups=groups, points=1))).split("Tasks")[1]
    assert tasks.count("Divide by b·b.") == 1
    assert "The flat ones. Your code raised LinAlgError. 0 / 1" in tasks
    assert "✓ The easy ones. 1 / 1" in tasks


def test_the_score_and_the_first_failed_attempt_come_first():
    of = outline(HEIGHT, PROJECT)
    grade = graded(outcome(HEIGHT, Verdict.BLANK), outcome(verdict=Verdict.SIGN, points=0.5), of=of)
    assert "0.5 / 3 Fix this first project: The answer has the wrong sign." in text(grade, of=of)


def test_a_late_penalty_is_shown_beside_the_raw_score():
    late = Lateness(seconds=86400 + 61, penalty=0.125)
    page = text(graded(outcome(verdict=Verdict.PASSED), lateness=late))
    assert "1.75 / 2 Handed in 1 d 2 min late: 12.5% was taken off your 2 points." in page


def test_a_score_with_unmarked_answers_is_provisional():
    of = outline(PROJECT, WHY)
    tasks = outcome(verdict=Verdict.PASSED), outcome(WHY, Verdict.UNMARKED, text="Because.")
    page = text(graded(*tasks, of=of), of=of)
    assert "2 / 3 provisional" in page and "Because." in page and "Well done" not in page


@pytest.mark.parametrize("status", [Status.MISSING, Status.UNREADABLE, Status.ERROR])
def test_what_was_not_graded_has_no_score_and_our_own_error_stays_ours(status):
    grade = graded(status=status, reason=Message("the-reason"))
    for said in text(grade), Pages(outline(), Language()).comment(grade):
        assert not re.search(r"\d (/|of) 2", said)
        assert ("the-reason" in said) == (status is Status.UNREADABLE)


def test_a_markers_words_reach_the_page_and_the_comment():
    mark = Mark(points=1.5, comments=("Nice *idea*.",), reason="A typo only.")
    grade = graded(outcome(), marks={"project": mark})
    assert "set to 1.5; the automatic score was 0. A typo only. Nice idea." in text(grade)
    assert Pages(outline(), Language()).comment(grade).splitlines() == [
        "Score: 1.5 of 2.",
        "Points were lost in: project.",
        "project: Nice *idea*. A typo only.",
    ]


def test_a_stale_mark_is_not_shown_as_given():
    page = text(graded(outcome(), marks={"project": Mark(points=1.5, stale=True)}))
    assert "second look" in page and "1.5" not in page


def test_work_that_was_only_marked_by_hand_shows_its_marks():
    marks = {"project": Mark(points=1, comments=("Read from your PDF.",))}
    page = text(graded(status=Status.UNREADABLE, marks=marks))
    assert "project 1 / 2" in page and "Read from your PDF." in page and "automatic" not in page


def test_the_failing_line_is_marked_by_its_number_in_the_cell():
    code = Excerpt(place=Place(cell=3, line=5), source='\n\ndef f():\n    """a\n    b"""\n    1/0')
    case = shown(Verdict.RAISED, place=Place(cell=3, line=10, code="    1/0"))
    page = render(graded(outcome(verdict=Verdict.RAISED, examples=(case,), code=code)))
    assert Read(re.search(r'<span class="failing">.*', page)[0]).text == "1/0"


def test_a_variables_expected_value_is_never_shown():
    answer = shown(expected=4.36667, got=1.25, wrong=np.array(True))
    grade = graded(outcome(HEIGHT, answer=answer), of=outline(HEIGHT))
    page = text(grade, of=outline(HEIGHT))
    assert "1.25" in page and "4.36" not in page


def test_the_notebook_shows_maths_colours_plots_and_the_end_of_a_progress_bar():
    outputs = (
        Output(kind="stdout", text="10%\r50%\r100%\n\x1b[31mred\x1b[0m\x1b[38m"),
        Output(kind="stdout", text="\x1b[1mbold"),
        Output(kind="png", image=b"\x89PNG"),
    )
    cells = (
        RanCell(kind="markdown", source=given("# Title $x^2$")),
        RanCell(kind="code", source="%matplotlib inline\nimport os", outputs=outputs),
    )
    page = Read(render(graded(outcome()), cells))
    assert (page.count("h1"), page.count("msup"), page.count("img")) == (1, 1, 1)
    assert page.count("span", "kn") == page.count("span", "ansi-bold") == 1
    assert "(given)" not in page.text
    assert "%matplotlib inline import os 100% red" in page.text


def test_a_task_can_be_told_in_plain_text():
    pages = Pages(outline(), Language())
    result = outcome(groups=(group(hint="Divide by b·b.", practice=off_line()),))
    said = pages.task_text(result)
    assert "Divide by b·b." in said and "np.array([1.0, 3.2])" in said and "2.08" in said


def test_a_page_is_fresh_until_something_on_it_would_change(tmp_path):
    templates, folder = tmp_path / "templates", tmp_path / "pages"
    templates.mkdir()
    pages = Pages(outline(), Language(), templates)
    grade = graded(outcome(verdict=Verdict.PASSED))
    assert not pages.fresh(folder, grade)
    pages.write(folder, grade, ())
    stored = msgspec.json.decode(msgspec.json.encode(grade), type=Grade)
    assert Pages(outline(), Language(), templates).fresh(folder, stored)

    assert not pages.fresh(folder, graded(outcome()))
    reworded = outline(msgspec.structs.replace(PROJECT, statement="New."))
    assert not Pages(reworded, Language(), templates).fresh(folder, grade)
    assert not Pages(outline(), Language("en", ({"a": "b"},)), templates).fresh(folder, grade)
    (templates / "base.css").write_text("")
    assert not Pages(outline(), Language(), templates).fresh(folder, grade)


def test_a_translated_message_keeps_its_values_as_text():
    language = Language("pt_BR", ({"Got `{x}`.": "Veio `{x}`!"},))
    grade = graded(outcome(points=0.5, cause=Note(message=msg("Got `{x}`.", x="`a` {b} 1.5"))))
    page = Read(Pages(outline(), language).render(grade, ())).text
    assert "0,5 / 2" in page and "Veio `a` {b} 1.5!" in page


def test_secret_cases_are_spoken_of_only_where_there_are_some():
    assert "stay secret" in render(graded(outcome(groups=(group(),))))
    assert "stay secret" not in render(graded(outcome(examples=(off_line(),))))


def test_a_modules_one_cell_has_no_number():
    cell = RanCell(kind="code", source="x = 1")
    for cells, numbers in ((cell,), 0), ((cell, cell), 2):
        page = Pages(outline(), Language()).render(graded(outcome()), cells)
        assert Read(page).count("span", "number") == numbers
