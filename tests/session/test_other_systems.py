"""What differs on macOS, Windows and newer Pythons, acted out here. See also `make wine`."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from lab import hand_in, make_lab, module

from grader.confine import open_runner
from grader.model import MIB, Limits, Program, RunnerError, Verdict, page_name
from grader.session import idling, spawned
from grader.worker.faults import OutOfTime
from grader.worker.timer import cpu_timer


@pytest.fixture
def portable():
    with open_runner(sandbox=False, spawn=True) as runner:
        yield runner


# It is stopped four fifths of the time, as on a core that four rivals share.
CROWDED = """
import time
def crowded():
    start = time.process_time()
    while (now := time.process_time()) < start + 0.7:
        while time.process_time() < now + 0.02: pass
        time.sleep(0.08)
    return 1
def dozes():
    for _ in range(300): time.sleep(0.1)
"""


def test_where_states_tell_nothing_a_small_share_of_a_core_is_not_idling(portable, monkeypatch):
    monkeypatch.setattr(idling, "_STATES_ARE_TRUE", False)
    limits = Limits(call_cpu=1, wall_factor=2)
    with portable.start(Program.module(CROWDED), limits=limits) as session:
        assert session.call("crowded", []).value == 1
        assert "waiting" in str(session.call("dozes", []).message)


def test_memory_is_limited_where_its_details_are_denied(portable, monkeypatch):
    def denied(process):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil.Process, "memory_full_info", denied)
    source = "import time\ndef f():\n    kept = b'x' * (400 << 20)\n    time.sleep(2)"
    with portable.start(Program.module(source), limits=Limits(memory=200 * MIB)) as session:
        outcome = session.call("f", [])
    assert outcome.verdict is Verdict.LIMIT and "memory" in str(outcome.message)


AS_ON_A_MAC = """
import sys
import grader.classroom.run, grader.cli, grader.session.watch
sys.platform = "darwin"
sys.exit(grader.cli.main(["grade", "lab", "class", "--no-sandbox", "--jobs", "2"]))
"""


def test_ctrl_c_stops_the_submissions_that_threads_are_running(tmp_path):
    course = make_lab(tmp_path)
    with (course.public("lab") / "spec.py").open("a") as spec:
        spec.write("LIMITS = Limits()\n")
    slow = "import time\nopen({!r}, 'w').close()\ntime.sleep(40)\nopen({!r}, 'w').close()"
    began, ended = tmp_path / "began", tmp_path / "ended"
    work = module(slow=slow.format(str(began), str(ended)))
    hand_in(tmp_path / "class", {f"{name}.py": f"{name} = 1\n{work}" for name in "abc"})
    with subprocess.Popen([sys.executable, "-c", AS_ON_A_MAC], cwd=tmp_path) as grading:
        while not began.exists() and grading.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(grading.pid).children()
        grading.send_signal(signal.SIGINT)
    assert (grading.returncode, ended.exists()) == (130, False)
    assert workers and not any(worker.is_running() for worker in workers)
    assert not list(course.results("lab").glob("feedback/*"))


POOLS = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
unset = multiprocessing.get_start_method(allow_none=True)
def square(x): return x * x
def f():
    with ProcessPoolExecutor(2) as executor, multiprocessing.Pool(2) as pool:
        return [*executor.map(square, [2]), *pool.map(square, [3])]
"""


@pytest.mark.parametrize("way", ["runner", "portable"])
def test_pools_of_processes_work_whatever_pythons_default_is(request, way):
    with request.getfixturevalue(way).start(Program.module(POOLS)) as session:
        assert (session.read("unset").value, session.call("f", []).value) == (None, [4, 9])


def test_without_a_timer_a_thread_interrupts_an_endless_loop(monkeypatch):
    monkeypatch.delattr(signal, "setitimer")
    end = time.process_time() + 10
    with pytest.raises(OutOfTime), cpu_timer(0.05):
        while time.process_time() < end:
            pass
    with cpu_timer(0.05):
        time.sleep(0.2)
    assert time.process_time() < end and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_file_that_windows_cannot_name_matters_only_if_it_is_used(portable, monkeypatch):
    monkeypatch.setattr(spawned, "_ON_WINDOWS", True)
    files = dict.fromkeys(["con.txt", "why?/a.txt", "aux.py", "console.txt"], b"")

    def start(source):
        cells = Program.module(source).cells
        return portable.start(Program(filename="a.py", notebook=False, cells=cells, files=files))

    with start("import os\nfound = os.listdir()") as session:
        assert session.read("found").value == ["console.txt"]
    with pytest.raises(RunnerError, match="aux.py"):
        start("import aux")


def test_every_student_has_a_page_that_windows_can_name():
    keys = ["who?", "who*", "who_", 'a:"b"', "<a|b>", "con", "_con", "NUL.x", "com1", "conan"]
    names = [page_name(key) for key in keys]
    assert len(set(names)) == len(keys) and not set("".join(names)) & set('?*:"<>|')
    assert not {name.split(".")[0].lower() for name in names} & {"con", "nul", "com1"}
    assert names[-1] == "conan.html"


def test_accents_survive_a_pipe_and_excel(tmp_path):
    course = make_lab(tmp_path)
    hand_in(tmp_path / "class", {"João-李.py": module()})
    command = [sys.executable, "-m", "grader", "grade", "lab", "class"]
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}  # What Windows gives a pipe.
    said = subprocess.run([*command, "--dry-run"], cwd=tmp_path, env=env, capture_output=True)
    assert "João-李" in said.stdout.decode()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (course.results("lab") / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
