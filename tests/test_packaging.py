"""The distributions, and installs outside the checkout. No index is asked for anything."""

import os
import shutil
import subprocess
import sysconfig
import tarfile
import venv
import zipfile

import nbformat
import pytest
from handouts import CENTRE, WRONG_MEAN, answer, means, means_zip, python, unpacked  # noqa: F401
from support import REPOSITORY

from grader.selfcheck.handout import INSTALL


class Environment:
    """A new one, which sees this one's libraries but not its `grader`."""

    def __init__(self, root):
        venv.create(root, with_pip=True)
        paths = sysconfig.get_paths("venv", {"base": root, "platbase": root})
        with open(os.path.join(paths["purelib"], "libraries.pth"), "w") as file:
            file.write(sysconfig.get_path("purelib"))
        self.root, self._scripts = root, paths["scripts"]
        offline = ("PIP_NO_INDEX", "PIP_NO_DEPS")
        self._variables = {**os.environ, **dict.fromkeys(offline, "1")}
        self._variables.pop("PYTHONPATH", None)
        assert self.run("python", "-c", "import grader", cwd=root).returncode == 1

    def run(self, program, *args, cwd, expect=None):
        executable = os.path.join(self._scripts, program)
        done = python(*args, cwd=cwd, executable=executable, env=self._variables)
        assert expect in (None, done.returncode), done.stdout + done.stderr
        return done


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of its own, with the course in it."""
    root = tmp_path_factory.mktemp("checkout")
    for name in ("assignments", "grader", "samples", "solutions", "templates"):
        shutil.copytree(REPOSITORY / name, root / name)
    for path in (
        *REPOSITORY.glob("*.md"),
        REPOSITORY / "pyproject.toml",
        REPOSITORY / ".gitignore",
    ):
        shutil.copy(path, root)
    return root


@pytest.fixture(scope="module")
def dist(checkout, tmp_path_factory):
    """The sdist, and the wheel made from it."""
    folder = tmp_path_factory.mktemp("dist")
    python("-m", "build", "--no-isolation", "--outdir", folder, cwd=checkout, check=True)
    return folder


def test_neither_wheel_nor_sdist_holds_a_solution(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    assert {"grader/templates/handout/guide.md", "grader/locale/pt_BR.po"} <= files.keys()
    with tarfile.open(*dist.glob("*.tar.gz")) as sdist:
        files |= {one.name: sdist.extractfile(one).read() for one in sdist if one.isfile()}
    private = {"solutions", "samples", "tests", "solution.py", "hidden.py", "seed.txt"}
    assert [name for name in files if private & {*name.split("/")}] == []
    secrets = {path.read_bytes() for path in REPOSITORY.glob("solutions/**/*.p[yo]")}
    assert secrets and secrets.isdisjoint(files.values())


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_instructor_starts_a_course_in_an_empty_folder(source, checkout, dist, tmp_path):
    [target] = dist.glob("*.whl")
    if source == "git":
        if not shutil.which("git"):
            pytest.skip("git is not on PATH")
        author = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
        for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
            subprocess.run(["git", *command], cwd=checkout, check=True, capture_output=True)
        target = f"git+{checkout.as_uri()}"
    new, course = Environment(tmp_path / "env"), tmp_path / "course"
    (course / "class").mkdir(parents=True)
    install = ("pip", "install", "--no-build-isolation", "--ignore-installed", target)
    new.run("python", "-m", *install, cwd=course, expect=0)
    new.run("grader", "new", "first", cwd=course, expect=0)
    new.run("grader", "build", "first", "--lang", "pt-BR", cwd=course, expect=0)
    shutil.copy(course / "solutions/first/solution.py", course / "class/right.py")
    shutil.copy(course / "results/first/handout/first.ipynb", course / "class/blank.ipynb")
    new.run("grader", "grade", "first", "class", cwd=course, expect=0)
    rows = (course / "results/first/grades.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[2:5] for row in rows[1:]] == [["graded", "0", "5"], ["graded", "5", "5"]]
    assert (course / "results/first/feedback/right.html").exists()
    with zipfile.ZipFile(*course.glob("results/first/handout/selfcheck/*.whl")) as engine:
        assert "grader/templates/feedback/selfcheck.html" in engine.namelist()


@pytest.mark.slow
def test_a_student_with_only_the_zip_fails_and_passes_in_three_ways(means_zip, tmp_path):  # noqa: F811
    new, folder = Environment(tmp_path / "env"), unpacked(means_zip(), tmp_path / "homework")
    path = answer(folder / "means.ipynb", WRONG_MEAN, CENTRE)

    def in_a_kernel():
        command = ["-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path]
        ran = nbformat.reads(new.run("python", *command, cwd=folder, expect=0).stdout, 4)
        return ran.cells[-1].outputs[0].data["text/plain"]

    assert "Tasks to fix: 2 of 7" in in_a_kernel()  # Its first cell has installed the engine.
    new.run("grader", "check", path.name, cwd=folder, expect=1)
    new.run("python", "-m", "pytest", cwd=folder, expect=1)

    new.run(*INSTALL.split(), cwd=folder, expect=0)
    fixed = path.read_text().replace("return sum(x)", "return sum(x) / len(x)")
    path.write_text(fixed.replace("student_seed(STUDENT_ID)", "student_seed(42)"))
    assert "Every example passed" in in_a_kernel()
    new.run("grader", "check", path.name, cwd=folder, expect=0)
    assert "2 passed" in new.run("python", "-m", "pytest", cwd=folder, expect=0).stdout
