"""autograder.zip, run as Gradescope runs it: as root, with no Landlock to lean on."""

import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from support import make_course, run_grader

SPEC = '''
    """Lines"""
    from grader import case, choice, task, variable, written

    SETUP = """
    from grader import student_seed
    STUDENT_ID = ""
    start = student_seed(STUDENT_ID) % 1000
    """

    @task(points=2, examples=[case(x=1.0, y=2.0)])
    def slope(x, y):
        """Return the slope."""

    height = variable(points=1, statement="One more than `start`.")
    which = choice(points=1, statement="Which?", options={"a": "This", "b": "That"})
    why = written(points=3, statement="Why?")
'''
SOLUTION = """\
from grader import student_seed
STUDENT_ID = ""
start = student_seed(STUDENT_ID) % 1000
height = start + 1
which = "b"
def slope(x, y):
    return y / x
"""
HIDDEN = '''
    from grader import case, hidden

    @hidden("slope")
    def steep(rng):
        """Steep lines."""
        yield case(x=1 + rng.random(), y=50.0)
'''
EMAIL = "ana@example.edu"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    course = make_course(root, "lines", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    make_course(root, "other", spec=SPEC, solution=SOLUTION)
    done = run_grader("export", "lines", "--to", "gradescope", cwd=root)
    assert done.returncode == 0, done.stderr
    return course, course.results("lines") / "gradescope" / "autograder.zip", done.stdout


def public_python():
    """This version of Python, where other users can read it."""
    name = "python{}.{}".format(*sys.version_info)
    for path in filter(None, (sys.executable, shutil.which(name, path=os.defpath))):
        if all(folder.stat().st_mode & stat.S_IXOTH for folder in Path(path).resolve().parents):
            return Path(path).resolve()
    pytest.skip(f"no {name} that other users can read")


class Container:
    """Gradescope's layout under a temporary root. It borrows this environment's libraries."""

    def __init__(self, root, archive):
        self.root, self.home = root, root / "autograder"
        venv = root / "opt" / "gabarito" / "venv"
        subprocess.run([public_python(), "-m", "venv", "--without-pip", venv], check=True)
        packages = next(venv.glob("lib/*/site-packages"))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        zipfile.ZipFile(archive).extractall(self.home / "source")
        zipfile.ZipFile(next(self.home.glob("source/*.whl"))).extractall(packages)
        shutil.copy(self.home / "source" / "run_autograder", self.home)
        self.python = venv / "bin" / "python"
        self._run(
            self.python, "-I", "-m", "grader.batch.autograder", "prepare", self.home, check=True
        )

    def _run(self, *command, check=False):
        command = ["setpriv", "--bounding-set=-sys_admin", *command]  # No container may mount.
        env = {"PATH": os.defpath, "GABARITO_ROOT": str(self.root), "GABARITO_LANDLOCK_ABI": "0"}
        env["HOME"] = str(self.root / "home")
        return subprocess.run(command, cwd=self.home, env=env, check=check, timeout=300)

    def grade(self, text, name="lines.py", metadata=None):
        for folder in ("submission", "results"):
            shutil.rmtree(self.home / folder, ignore_errors=True)
            (self.home / folder).mkdir()
            (self.home / folder).chmod(0o777)
        self.home.chmod(0o755)
        (self.home / "submission" / name).write_text(text)
        users = json.dumps({"id": 1, "users": [{"email": EMAIL, "id": 7, "name": "Ana Sample"}]})
        (self.home / "submission_metadata.json").write_text(metadata or users)
        self._run("bash", self.home / "run_autograder")
        return json.loads((self.home / "results" / "results.json").read_bytes())


@pytest.fixture(scope="module")
def container(exported):
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("only root can run student code as another user")
    with tempfile.TemporaryDirectory() as root:  # pytest's own folders are closed to others.
        os.chmod(root, 0o755)
        yield Container(Path(root), exported[1])


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"]}


def test_the_zip_has_its_scripts_at_the_root_and_only_this_assignment(exported):
    course, path, said = exported
    with zipfile.ZipFile(path) as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & stat.S_IXUSR
        for script in ("setup.sh", "run_autograder"):
            subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
        seed = (course.secret("lines") / "seed.txt").read_bytes().strip()
        assert archive.read("course/solutions/lines/seed.txt") == seed
        assert b"numpy==" in archive.read("requirements.txt")
        assert not any("other" in name for name in archive.namelist())
    assert "with 4 autograder points" in said and "why (3)" in said


def test_right_work_earns_all_and_guessable_answers_are_not_shown(container):
    built = container.home / "source" / "built" / "lines" / "build.cache"
    before = built.stat().st_mtime_ns
    results = container.grade(SOLUTION.replace('""', repr(EMAIL)))
    assert scores(results) == {"slope": 2, "height": 1, "which": 1}
    assert [test["visibility"] for test in results["tests"]] == ["visible"] + [
        "after_published"
    ] * 2
    assert "score" not in results and built.stat().st_mtime_ns == before


def test_the_variant_is_the_submitters_and_lost_points_are_explained(container):
    from grader import student_seed

    copied = f"height = {student_seed('bia@example.edu') % 1000 + 1}"
    work = SOLUTION.replace('""', "'bia@example.edu'").replace("height = start + 1", copied)
    results = container.grade(work.replace("y / x", "-y / x"))
    assert scores(results) == {"slope": 0, "height": 0, "which": 1}
    assert "sign" in results["tests"][0]["output"] and EMAIL in results["output"]


def test_student_code_cannot_read_the_suite_or_write_the_results(container):
    secrets = ["source/course/solutions/lines/solution.py", "source/built/lines/build.cache"]
    attempts = [(path, "rb") for path in (*secrets, "submission_metadata.json")]
    attempts += [("results/results.json", "w"), ("results/new", "w"), ("run_autograder", "a")]
    results = container.grade(
        f"""
import os
def slope(x, y):
    refused = 0
    for path, mode in {attempts!r}:
        try:
            open(os.path.join({str(container.home)!r}, path), mode).close()
        except PermissionError:
            refused += 1
    raise ValueError(f"refused {{refused}}, root {{os.getuid() == 0}}")
"""
    )
    assert "refused 6, root False" in results["tests"][0]["output"]
    assert not any(scores(results).values())


def test_memory_runs_out_in_the_task_before_it_does_in_the_container(container):
    greedy = "import time; kept = b'x' * (600 << 20); time.sleep(2); return y / x"
    results = container.grade(SOLUTION.replace("return y / x", greedy))
    assert scores(results) == {"slope": 0, "height": 1, "which": 1}
    assert "448" in results["tests"][0]["output"]


def test_unreadable_work_and_our_own_failure_get_no_score(container):
    unreadable = container.grade('{"cells": [', "lines.ipynb")
    failed = container.grade(SOLUTION, metadata="{")
    assert "lines.ipynb" in unreadable["output"] and "not a zero" in failed["output"]
    assert "score" not in unreadable | failed and unreadable["tests"] == failed["tests"] == []


def test_a_broken_assignment_is_refused_before_any_upload(tmp_path):
    broken = SOLUTION.replace("y / x", "y / z")
    course = make_course(tmp_path, "lines", spec=SPEC, solution=broken, hidden=HIDDEN)
    done = run_grader("export", "lines", "--to", "gradescope", cwd=tmp_path)
    assert done.returncode == 2 and "slope" in done.stderr
    assert not (course.results("lines") / "gradescope").exists()
