"""A batch that is interrupted, repeated or changed ends as one clean run would."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from lab import grade_lab, hand_in, make_lab, module, rows
from support import make_course, run_grader

from grader.gradebook import Gradebook

KILLS = int(os.environ.get("GABARITO_KILLS", 3))
WAYS = [{}, {"length": "def length(v): return v @ v"}, {"invert": "def invert(A): return A"}]
SLOW = "import time\ntime.sleep(0.04)"
SIZE = 24


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    course = make_lab(tmp_path_factory.mktemp("clean"))
    files = {f"s{n:02}.py": module(**WAYS[n % 3], pause=SLOW) for n in range(SIZE)}
    assert grade_lab(course, hand_in(course.root / "class", files)).returncode == 0
    assert [row["total"] for row in rows(course).values()][:3] == ["8", "7", "4"]
    return course


@pytest.fixture
def graded(clean, tmp_path):
    root = shutil.copytree(clean.root, tmp_path / "course")
    return type(clean)(root, root / "results")


@pytest.fixture
def course(graded):
    """Built, with nothing graded."""
    graded.gradebook.unlink()
    shutil.rmtree(graded.results("lab") / "feedback")
    (graded.root / "tmp").mkdir()
    return graded


def begin(course, *options):
    return subprocess.Popen(
        [sys.executable, "-m", "grader", "grade", "lab", "class", "--jobs", "2", *options],
        cwd=course.root,
        env={**os.environ, "TMPDIR": str(course.root / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def until_saved(course, count):
    until(course.gradebook.exists)
    with Gradebook(course.gradebook) as book:
        until(lambda: len(book.latest("lab", finished=True)) >= count)


def working_in(course):
    """The server, the keepers and the workers all work under the run's temporary folder."""
    processes = psutil.process_iter(["cwd"])
    return [p for p in processes if (p.info["cwd"] or "").startswith(str(course.root))]


def same_grades(course, clean):
    return rows(course) == rows(clean)


@pytest.mark.parametrize("number", range(KILLS))
def test_a_kill_at_any_moment_loses_nothing_and_leaves_nothing(course, clean, number):
    chance = random.Random(number)
    run = begin(course)
    if number % 4 == 3:
        time.sleep(chance.uniform(0.05, 0.8))
    else:
        until_saved(course, chance.randint(1, SIZE - 1))
        time.sleep(chance.uniform(0, 0.03))
    (os.killpg if number % 2 else os.kill)(run.pid, signal.SIGKILL)
    run.communicate()
    until(lambda: not working_in(course))
    assert not list((course.root / "tmp").glob("*/*"))
    assert grade_lab(course, "class").returncode == 0
    assert same_grades(course, clean)


def test_ctrl_c_says_how_to_go_on_and_keeps_what_was_graded(course, clean):
    run = begin(course)
    until_saved(course, 8)
    os.killpg(run.pid, signal.SIGINT)
    output = run.communicate()[0]
    assert (run.returncode, "same command" in output, "Traceback" in output) == (130, True, False)
    assert not working_in(course)
    again = grade_lab(course, "class")
    assert f"Ran {SIZE} " not in again.stdout
    assert same_grades(course, clean)


@pytest.mark.parametrize("victim", ["server and keepers", "worker", "lane"])
def test_a_process_killed_from_outside_changes_no_grade(course, clean, victim):
    run = begin(course)
    until_saved(course, 4)
    children = psutil.Process(run.pid).children()
    [server] = [child for child in children if "grader.confine.server" in str(child.cmdline())]
    if victim == "lane":
        targets = [child for child in children if child != server][:1]
    elif victim == "worker":
        targets = until(lambda: [w for keeper in server.children() for w in keeper.children()])
    else:
        targets = [server, *server.children()]
    for target in targets:
        try:
            target.kill()
        except psutil.NoSuchProcess:
            assert victim == "worker"
    output = run.communicate()[0]
    assert run.returncode == 0, output
    assert same_grades(course, clean)
    until(lambda: not working_in(course))
    assert not list((course.root / "tmp").iterdir())


def test_two_runs_at_once_grade_each_submission_once(course, clean):
    outputs = [run.communicate()[0] for run in [begin(course), begin(course)]]
    assert sorted("Ran 0 " in output for output in outputs) == [False, True]
    assert same_grades(course, clean)


def test_a_full_disk_gives_a_message_and_the_same_command_resumes(course, clean):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    run = grade_lab(course, "class", preexec_fn=small_disk)
    assert run.returncode == 2 and "Traceback" not in run.stderr
    assert grade_lab(course, "class").returncode == 0
    assert same_grades(course, clean)


def test_only_what_changed_is_run(graded):
    assert "Ran 0 " in grade_lab(graded, "class").stdout
    hand_in(graded.root / "class", {"late.py": module()})
    assert "Ran 1 " in grade_lab(graded, "class").stdout
    hand_in(graded.root / "class", {"s01.py": module()})
    assert "Ran 1 " in grade_lab(graded, "class/s01.py").stdout
    assert (rows(graded)["s01"]["total"], len(rows(graded))) == ("8", SIZE + 1)
    with Gradebook(graded.gradebook) as book:
        assert [stored.result.points for stored in book.history("lab", "s01")] == [8, 7]


def test_a_dry_run_says_who_would_change_and_saves_nothing(graded, clean):
    spec = graded.public("lab") / "spec.py"
    spec.write_text(spec.read_text().replace("@task(points=1,", "@task(points=3,"))
    before = graded.gradebook.read_bytes()
    run = grade_lab(graded, "class", "--dry-run")
    [line] = [line for line in run.stdout.splitlines() if line.startswith("s00")]
    assert line.split()[1:3] == ["8/8", "10/10"]
    assert "changed in the assignment: length; length 1 -> 3" in line
    assert graded.gradebook.read_bytes() == before and same_grades(graded, clean)


def test_a_regrade_without_the_roster_keeps_the_late_penalty(graded):
    graded.settings.write_text(
        'timezone = "UTC"\n[assignments.lab]\ndue = 2027-03-15T12:00:00\n'
        "late = { percent_per_day = 25 }\n"
    )
    hand_in(graded.root, {"roster.csv": "student,submitted_at\ns00,2027-03-15T18:00:00Z\n"})
    for options in (["--roster", "roster.csv"], []):
        assert grade_lab(graded, "class", *options).returncode == 0
        assert rows(graded)["s00"]["total"] == "6"


@pytest.mark.parametrize(
    ("id", "source", "spec", "words"),
    [
        ("other", "class", "", "other"),
        ("lab", "nowhere", "", "nowhere"),
        ("lab", "class", "\ndef broken(:", "spec.py"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(graded, clean, id, source, spec, words):
    with (graded.public("lab") / "spec.py").open("a") as file:
        file.write(spec)
    run = run_grader("grade", id, source, cwd=graded.root)
    assert (run.returncode, words in run.stderr, "Traceback" in run.stderr) == (2, True, False)
    assert same_grades(graded, clean)


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_same_grades_even_if_a_worker_dies(course, clean, kill):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
    ) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads=1", "--host=127.0.0.1", "--no-dashboard", "--death-timeout=60"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            until(lambda: len(cluster.scheduler.workers) == 2)
            run = begin(course, "--cluster", address)
            if kill:
                until(
                    lambda: any(
                        w.has_what or w.executing for w in cluster.scheduler.workers.values()
                    )
                )
                until(lambda: len(psutil.Process(workers[0].pid).children(recursive=True)) >= 3)
                workers[0].kill()
            output = run.communicate(timeout=300)[0]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert run.returncode == 0, output
    assert same_grades(course, clean)
    assert len(list(course.results("lab").glob("feedback/*.html"))) == SIZE


def test_a_library_that_cost_points_is_named_and_installing_it_regrades(graded, tmp_path):
    answer = "from extra_norms import norm\ndef length(v): return norm(v)"
    hand_in(graded.root / "class", {"needs.py": module(length=answer)})
    assert "extra_norms (1)" in grade_lab(graded, "class").stdout
    site = hand_in(tmp_path / "site-packages", {"extra_norms.py": "from numpy.linalg import norm"})
    run = grade_lab(graded, "class", env={**os.environ, "PYTHONPATH": str(site)})
    assert "Ran 1 " in run.stdout and rows(graded)["needs"]["total"] == "8"


def test_a_borrowed_id_gives_the_same_grade_whoever_hands_in_first(tmp_path):
    setup = 'from grader import student_seed\nSTUDENT_ID = ""\nseed = student_seed(STUDENT_ID)'
    spec = f'"""Own"""\nfrom grader import variable\nSETUP = {setup!r}\n'
    spec += 'half = variable(points=1, statement="Half the seed.")'
    answer = setup + "\nhalf = seed / 2"
    course = make_course(tmp_path, "lab", spec=spec, solution=answer)
    for name in ("bob.py", "ana.py"):
        hand_in(tmp_path / "class", {name: answer.replace('""', '"ana"')})
        assert grade_lab(course, "class").returncode == 0
    assert {key: row["total"] for key, row in rows(course).items()} == {"ana": "1", "bob": "0"}
