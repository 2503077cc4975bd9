"""The student's and the instructor's main commands, on Windows's Python. Run by `make wine`."""

import shutil
import zipfile

import pytest
from lab import cells, grade_lab, hand_in, make_lab, module, rows
from support import REPOSITORY, notebook
from wine.windows import Windows

ENDLESS = "def length(v):\n    import time\n    while time.process_time() < 30: pass"
CLASS = {
    "João.ipynb": notebook(*cells()),
    "who.py": module(length="def length(v):\n    return v @ v"),
    "con.py": module(mass="mass = 5"),
    "helper/lab.py": module(),
    "helper/con.txt": "Arguments against.",
    "endless.py": module(length=ENDLESS),
}


@pytest.fixture(scope="module")
def windows():
    windows = Windows(REPOSITORY / ".venv" / "wine")
    try:
        windows.prepare()
        yield windows
    finally:
        windows.stop()


@pytest.fixture(scope="module")
def folder(windows):
    folder = windows.drive / "Meu curso de álgebra"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def grader(windows, folder):
    def run(*arguments, cwd=folder, status=0):
        done = windows.run("-m", "grader", *arguments, cwd=cwd)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def course(folder, grader):
    course = make_lab(folder)
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for name, content in CLASS.items():
            archive.writestr(name, content)
    roster = "student,id\nJoão,\nwho?,who\ncon,\nhelper,\nendless,\n"
    hand_in(folder, {"roster.csv": roster})
    grader("build", "lab", "--lang", "pt-BR")
    return course


def test_a_new_assignment_is_built_and_audited_with_no_flag(grader):
    grader("new", "first")
    assert "handout.zip" in grader("build", "first")
    grader("audit", "first", "--seeds", "1")


def test_students_code_is_not_run_unconfined_without_the_flag(course, grader):
    assert "Dockerfile" in grader("grade", "lab", "class.zip", status=2)


def test_a_class_gets_the_grades_that_it_gets_on_linux(course, grader):
    work = ["class.zip", "--roster", "roster.csv"]
    said = grader("grade", "lab", *work, "--no-sandbox", "--lang", "en")
    assert "João" in said and "álgebra" in said
    totals = {key: row["total"] for key, row in rows(course).items()}
    assert totals == {"João": "8", "who?": "7", "con": "7", "helper": "8", "endless": "7"}
    assert grade_lab(course, *work, "--out", "linux").returncode == 0
    on_linux = (course.root / "linux/lab/grades.csv").read_bytes()
    assert (course.results("lab") / "grades.csv").read_bytes() == on_linux
    pages = course.results("lab") / "feedback"
    assert len(list(pages.glob("*.html"))) == 5 and (pages.parent / "report.html").exists()
    assert "Line 11" in (pages / "endless.html").read_text()


def test_a_student_checks_their_work_in_each_way(course, windows, folder):
    home = folder / "aluno"
    zipfile.ZipFile(course.results("lab") / "handout.zip").extractall(home)

    def run(*arguments, **variables):
        done = windows.run(*arguments, cwd=home, **variables)
        return done.returncode, done.stdout + done.stderr

    assert run("-m", "grader", "check", "lab.ipynb")[0] == 1
    hand_in(home, {"lab.py": module(length=ENDLESS)})
    status, said = run("-m", "grader", "check", "lab.py", "length")
    assert status == 1 and "while time.process_time()" in said, said
    (home / "lab.ipynb").unlink()
    hand_in(home, {"lab.py": module(check="from grader import check\ncheck()")})
    for way in (["-m", "grader", "check", "lab.py"], ["lab.py"]):
        status, said = run(*way)
        assert status == 0 and "[ok] invert" in said and "não" in said, said
    status, said = run("-m", "pytest", "-q", PYTHONUTF8="1")  # pytest picks its own encoding.
    assert status == 0 and "4 passed" in said, said
