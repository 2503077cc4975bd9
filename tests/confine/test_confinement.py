"""The protections hold for each kind of user, kernel and installation."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from lab import hand_in, make_lab, rows
from support import REPOSITORY

from grader.confine import open_runner
from grader.model import MIB, Limits, Program, Verdict
from grader.session import environment

DENY_NAMESPACES = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
new_user = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, 1 << 28, 1 << 28)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "clone", new_user)
rules.load()
"""
DOCTOR = "import sys; from grader.cli import main; sys.exit(main(['doctor']))"


def doctor(python=sys.executable, prelude="", **options):
    run = subprocess.run(
        [python, "-c", prelude + DOCTOR], capture_output=True, text=True, **options
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.count("holds") == 13


@pytest.mark.parametrize("abi", [1, 4, 99])
def test_on_old_and_new_kernels_with_user_namespaces_denied(tmp_path, abi):
    env = {**os.environ, "GABARITO_LANDLOCK_ABI": str(abi)}
    doctor(prelude=DENY_NAMESPACES, cwd=tmp_path, env=env)


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
@pytest.mark.parametrize("prelude", ["", DENY_NAMESPACES], ids=["namespaces", "none"])
def test_as_an_ordinary_user(prelude):
    """In a mount namespace of its own, root opens a way to the interpreter and then steps down."""
    if subprocess.run(["unshare", "--mount", "true"]).returncode or not shutil.which("setpriv"):
        pytest.skip("needs unshare --mount and setpriv")
    needed = [Path(sys.base_prefix), Path(sys.prefix), REPOSITORY]
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & 0o001}
    script = ["mount -t tmpfs none /mnt", "mkdir -m 777 /mnt/home"]
    script += [f"mkdir /mnt/{n} && mount --bind {path} /mnt/{n}" for n, path in enumerate(needed)]
    script += [f"mount -t tmpfs -o mode=1777 none {path}" for path in sorted(closed)]
    script += [f"mkdir -p {path} && mount --bind /mnt/{n} {path}" for n, path in enumerate(needed)]
    script += [
        "cd /mnt/home && HOME=/mnt/home TMPDIR=/mnt/home exec setpriv --reuid 54321 --regid 54321 "
        '--clear-groups "$0" -c "$1"'
    ]
    command = [
        "unshare",
        "--mount",
        "sh",
        "-ec",
        "\n".join(script),
        sys.executable,
        prelude + DOCTOR,
    ]
    run = subprocess.run(command, capture_output=True, text=True, umask=0o022)
    assert (run.returncode, run.stdout.count("holds")) == (0, 13), run.stdout + run.stderr


def test_with_an_editable_install_and_the_environment_inside_the_course(tmp_path):
    course = make_lab(tmp_path)
    for folder in ("grader", "templates"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    venv.create(tmp_path / ".venv")
    [site] = (tmp_path / ".venv").glob("lib/*/site-packages")
    (site / "course.pth").write_text(f"{tmp_path}\n{sysconfig.get_path('purelib')}\n")
    thefts = {
        "imports.py": "from solutions.lab.solution import *",
        "reads.py": f"exec(open({str(course.secret('lab') / 'solution.py')!r}).read())",
    }
    hand_in(tmp_path / "class", {name: f"mass = 4\n{code}" for name, code in thefts.items()})
    command = [tmp_path / ".venv/bin/python", "-m", "grader", "grade", "lab", "class"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert [row["total"] for row in rows(course).values()] == ["1", "1"]


def test_a_course_among_the_libraries_is_left_out_of_them():
    secret = Path(sysconfig.get_path("purelib"), "psutil").resolve()
    allowed = [Path(path) for path in environment.readable([str(secret)])]
    assert secret.with_name("numpy") in allowed
    assert not [path for path in allowed if secret.is_relative_to(path)]


TREE = """
import os, time
def children(count, work):
    for _ in range(count):
        if os.fork() == 0:
            work()
            os._exit(0)
    for _ in range(count):
        os.wait()
def hold():
    held = b"x" * (150 << 20)
    time.sleep(5)
def burn():
    while time.process_time() < 0.9: pass
def hide():
    file = open(str(os.getpid()), "wb", 0)
    os.remove(file.name)
    file.write(bytes(6 << 20))
    time.sleep(5)
def memory(): children(4, hold)
def cpu(): children(4, burn)
def files(): children(4, hide)
def processes(): children(30, lambda: time.sleep(5))
def good(): return 1
"""


@pytest.mark.parametrize("limit", ["memory", "cpu", "files", "processes"])
def test_limits_hold_across_the_whole_tree(runner, limit):
    limits = Limits(call_cpu=1.5, memory=300 * MIB, scratch=8 * MIB, processes=10)
    with runner.start(Program.module(TREE), limits=limits) as session:
        outcome = session.call(limit, [])
        assert outcome.verdict is Verdict.LIMIT and limit in str(outcome.message).lower()
        assert session.call("good", []).value == 1


def test_on_an_old_kernel_a_pool_can_still_end_its_processes(monkeypatch):
    monkeypatch.setenv("GABARITO_LANDLOCK_ABI", "4")
    source = "import multiprocessing as m\nwith m.Pool(2) as pool:\n    a = pool.map(abs, [-1])"
    with open_runner() as runner, runner.start(Program.module(source)) as session:
        assert (session.failures, session.read("a").value) == ([], [1])


def test_one_submission_cannot_see_anothers_folder(runner):
    with runner.start(Program.module("import os\nfolder = os.getcwd()"), {"mine": b"1"}) as first:
        path = first.read("folder").value + "/mine"
        with runner.start(Program.module("def read(path): return open(path).read()")) as second:
            assert second.call("read", [path]).exception == "PermissionError"


@pytest.mark.parametrize(("prefix", "allowed"), [("venv", {"numpy"}), (".local", set())])
def test_only_a_librarys_own_shared_data_is_readable(tmp_path, monkeypatch, prefix, allowed):
    share = tmp_path.resolve() / prefix / "share"
    for name in ("numpy", "keyrings"):
        (share / name).mkdir(parents=True)
    monkeypatch.setattr("sys.prefix", str(share.parent))
    paths = map(Path, environment.readable([]))
    assert {path.name for path in paths if path.is_relative_to(share)} == allowed
