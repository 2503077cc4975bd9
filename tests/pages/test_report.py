import re

import pytest
from msgspec.structs import replace
from records import ANA, OUTLINE, result, slope

from grader.gradebook import settle
from grader.model import Flag, Lateness, Mark, Result, Status, Student, Verdict, msg
from grader.pages.report import report
from grader.pages.report_concerns import concerns
from grader.pages.report_figures import rates, spread, wrong_groups

WRONG = Verdict.WRONG


def graded(*tasks):
    return [settle(OUTLINE, Student(key=f"s{n}"), result(task)) for n, task in enumerate(tasks)]


def listed(grades):
    return {
        topic.id: [f"{student.key} {detail or ''}".strip() for student, detail in people]
        for topic, people in concerns(grades).items()
    }


def test_what_needs_a_person_comes_most_urgent_first():
    grades = [
        settle(OUTLINE, Student(key="absent"), None),
        *graded(slope(WRONG, flags=(Flag.HARD_CODED, Flag.FORBIDDEN)), slope()),
        settle(OUTLINE, Student(key="waits"), result(text="So.")),
        settle(OUTLINE, Student(key="redid"), result(text="So."), {"why": Mark(stale=True)}),
        settle(OUTLINE, Student(key="pdf"), Result(status=Status.UNREADABLE, reason=msg("A PDF."))),
        settle(OUTLINE, Student(key="ours"), Result(status=Status.ERROR)),
    ]
    assert list(listed(grades).items()) == [
        ("error", ["ours"]),
        ("unreadable", ["pdf A PDF."]),
        ("stale", ["redid `why`"]),
        ("unmarked", ["waits `why`"]),
        ("hard-coded", ["s0 `slope`"]),
        ("forbidden", ["s0 `slope`"]),
        ("missing", ["absent"]),
    ]


@pytest.mark.parametrize("flag", Flag)
def test_every_flag_reaches_the_report(flag):
    assert f'id="{flag}"' in report(OUTLINE, graded(slope(flags=(flag,))))


def test_an_answer_that_is_right_for_a_classmate_is_flagged():
    grades = graded(
        slope(variant="a"),
        slope(WRONG, variant="b", behaviour="a"),
        slope(WRONG, variant="c", behaviour="x"),
        slope(WRONG, variant="d", behaviour="d"),
    )
    assert listed(grades) == {"classmate": ["s1 `slope`: right for s0"]}


def test_a_value_that_is_right_for_many_accuses_nobody():
    assert not listed(graded(*[slope(variant="4")] * 4, slope(WRONG, variant="3", behaviour="4")))


def test_wrong_answers_group_by_mistake_then_behaviour_or_exception():
    grades = graded(
        slope(WRONG, behaviour="a"),
        slope(WRONG, behaviour="a", group={"mistake": "inverts", "hint": "Do not invert."}),
        slope(Verdict.RAISED, behaviour="b", group={"mistake": "inverts"}),
        slope(Verdict.NAN, behaviour="c", group={"mistake": "inverts"}),
        slope(Verdict.RAISED, behaviour="d", group={"exception": "IndexError"}),
        slope(Verdict.RAISED, behaviour="e", group={"exception": "IndexError"}),
        slope(Verdict.RAISED, behaviour="e", group={"exception": "KeyError"}),
        slope(Verdict.BLANK),
        slope(Verdict.MISSING),
        slope(),
    )
    groups = wrong_groups(grades)
    members = [[grade.student.key for grade, _ in group.answers] for group in groups]
    assert members == [["s1", "s2", "s3"], ["s4", "s5"], ["s0"], ["s6"]]
    assert str(groups[0].finding.message) == "Do not invert."


@pytest.mark.parametrize(
    ("passed", "failed", "blank", "suspect"),
    [(1, 9, 0, True), (2, 8, 0, False), (0, 3, 0, False), (5, 1, 90, False)],
)
def test_cases_that_nearly_all_who_try_fail_are_a_likely_fault(passed, failed, blank, suspect):
    grades = graded(*[slope()] * passed, *[slope(WRONG)] * failed, *[slope(Verdict.BLANK)] * blank)
    assert ('id="suspect"' in report(OUTLINE, grades)) is suspect
    rate = rates(OUTLINE, grades)[0]
    assert (rate.full, rate.blank, rate.groups[0].tried) == (passed, blank, passed + failed)


def test_the_distribution_leaves_out_who_has_no_total():
    full = settle(OUTLINE, ANA, result(), {"why": Mark(points=3)})
    found = spread([*graded(slope(), slope(WRONG)), full, settle(OUTLINE, ANA, None)])
    assert (found.count, found.median, found.bins) == (3, 2, [1, 0, 0, 0, 1, 0, 0, 0, 0, 1])


def test_an_empty_class_has_a_report():
    assert "0 students" in report(OUTLINE, [])


def test_what_users_wrote_stays_text():
    tag = "<img src=x onerror=alert(1)>"
    student = Student(key=f'"{tag}', name=tag)
    copied = slope(WRONG, tag, {"hint": tag}, variant="b", behaviour="a", flags=(Flag.WRONG_ID,))
    grades = [
        settle(OUTLINE, student, replace(result(copied), claimed_id=tag)),
        settle(OUTLINE, replace(student, key="other"), result(slope(variant="a"))),
        settle(OUTLINE, student, Result(status=Status.ERROR, reason=msg("{what}", what=tag))),
    ]
    page = report(replace(OUTLINE, title=tag), grades, [tag])
    assert "&lt;img" in page and "<img" not in page
    assert all(
        re.fullmatch(r"feedback/[\w%.-]+|data:,|#\w+", a) for a in re.findall('href="(.*?)"', page)
    )


def test_the_table_sorts_searches_and_links_with_no_request(browser, tmp_path):
    grades = [
        settle(OUTLINE, Student(key="a #1", name="Zé"), result(), {}, Lateness(penalty=0.25)),
        settle(OUTLINE, Student(key="b", name="Bia"), None),
        settle(OUTLINE, Student(key="c", name="Érica"), result(slope(WRONG))),
    ]
    (tmp_path / "report.html").write_text(report(OUTLINE, grades), encoding="utf-8")
    (tmp_path / "feedback").mkdir()
    (tmp_path / "feedback" / "a #1.html").write_text("the page")
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    names = page.locator("#students tbody a")
    for column, order in [
        ("Student", "Bia Érica Zé"),
        ("Total", "Érica Zé Bia"),
        ("Total", "Zé Érica Bia"),
    ]:
        page.get_by_role("button", name=column).click()
        assert names.all_inner_texts() == order.split()
    page.fill("#find", "ze")
    assert page.locator("#students tbody td").all_inner_texts()[1:3] == ["1.5", "2"]
    assert len(requests) == 1
    names.click()
    assert page.inner_text("body") == "the page"


def test_an_unmarked_question_has_no_rate_and_its_answers_are_counted():
    tasks = (*OUTLINE.tasks, replace(OUTLINE.tasks[1], name="how"))
    outline, one = replace(OUTLINE, tasks=tasks), result(text="So.")
    both = replace(one, tasks=(*one.tasks, replace(one.tasks[1], name="how")))
    blank = replace(one, tasks=(*result().tasks, replace(result().tasks[1], name="how")))
    grades = [settle(outline, Student(key=f"s{n}"), r) for n, r in enumerate([both, both, blank])]
    page = report(outline, grades)
    assert '"figure">4</b> <span><b>Written answers to mark' in page
    row = re.search(r'id="task-why">(.*?)</tbody>', page, re.S)[1]
    assert "2 not marked yet" in row and "0 of 1" not in row


def test_names_sort_without_accents_and_namesakes_have_their_ids():
    names = {"1": "Zé", "2": "Íris", "3": "ana", "4": "Ana"}
    grades = [settle(OUTLINE, Student(key=key, name=name), None) for key, name in names.items()]
    shown = re.findall(r'href="feedback/.*?">(.*?)<', report(OUTLINE, grades))
    assert shown == ["ana (3)", "Ana (4)", "Íris", "Zé"] * 2
