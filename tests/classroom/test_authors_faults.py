"""A fault in the author's code withholds one grade, and leaves its traceback in the log."""

import pytest
from lab import grade_lab, hand_in, rows
from support import make_course

from grader.classroom.run import Request, grade_class
from grader.model import time_limit

SPEC = '''
    """Primes"""
    from grader import case, task

    def is_prime(got):
        return {}

    @task(points=1, examples=[case(n=10)], check=is_prime)
    def prime_above(n):
        """Any prime above n."""
'''
ANSWER = "def prime_above(n): return {}"


def primes(root, check, large):
    course = make_course(root, "lab", spec=SPEC.format(check), solution=ANSWER.format(11))
    answers = {"ana.py": 13, "bia.py": large, "caio.py": 12}
    hand_in(root / "class", {name: ANSWER.format(n) for name, n in answers.items()})
    return course


def outcomes(course):
    return [row["total"] or row["status"] for row in rows(course).values()]


# Each would end by itself within a minute or two.
@pytest.mark.parametrize(
    ("check", "reason"),
    [
        ("all(got % k for k in range(2, got))", "stopped after 0.3 s of CPU (line 5)"),
        ("all(map(got.__mod__, range(2, got)))", "time limit inside compiled code"),
        ("got % 2 == 1 if got < 99 else exit()", "SystemExit"),
    ],
)
def test_a_check_that_never_answers_costs_one_grade(tmp_path, runner, monkeypatch, check, reason):
    monkeypatch.setattr(time_limit, "MOST_CPU", 0.3)
    course = primes(tmp_path, check, 10**9 + 7)
    summary = grade_class(Request(course, "lab", tmp_path / "class", jobs=1), runner)
    assert outcomes(course) == ["1", "error", "0"]
    assert reason in str(summary.grades[1].result.reason)


def test_on_a_cluster_a_stuck_check_is_stopped_and_a_traceback_comes_home(
    tmp_path, runner, monkeypatch, caplog
):
    from distributed import LocalCluster

    short = "from grader.model import time_limit\ntime_limit.MOST_CPU = 0.3"
    site = hand_in(tmp_path / "site", {"sitecustomize.py": short})
    monkeypatch.setenv("PYTHONPATH", str(site))
    check = "all(map(got.__mod__, range(2, got))) if got != 12 else print('?') or misspelt(got)"
    course = primes(tmp_path / "course", check, 10**9 + 7)
    alone = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **alone) as cluster:
        request = Request(course, "lab", course.root / "class", cluster=cluster.scheduler_address)
        summary = grade_class(request, runner)
    assert outcomes(course) == ["1", "error", "error"]
    assert "time limit inside compiled code" in str(summary.grades[1].result.reason)
    [log] = (message for message in caplog.messages if "While grading caio" in message)
    assert 'spec.py", line 5, in is_prime' in log


def test_a_checks_traceback_is_logged_and_the_log_is_named(tmp_path):
    course = primes(tmp_path, "got % 2 == 1 if got < 99 else misspelt(got)", 101)
    run = grade_lab(course, "class")
    assert (run.returncode, outcomes(course)) == (1, ["1", "error", "0"])
    assert str(course.log) in run.stdout
    log = course.log.read_text("utf-8")
    assert "While grading bia" in log and 'spec.py", line 5, in is_prime' in log


def test_a_failed_builds_traceback_is_logged_too(tmp_path):
    course = primes(tmp_path, "misspelt(got)", 101)
    run = grade_lab(course, "class")
    assert (run.returncode, str(course.log) in run.stderr) == (2, True)
    assert 'spec.py", line 5, in is_prime' in course.log.read_text("utf-8")
