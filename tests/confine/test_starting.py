"""The sandbox starts whole or says at once why not, whatever is installed around it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import REPOSITORY

# Prints how a submission's attempt to open a socket ended, or why it never ran.
TRY_A_SOCKET = """
from grader.confine import open_runner
from grader.model import CannotConfine, Program
program = Program.module("import grader, socket\\nf = socket.socket\\ncopy = grader.__file__")
try:
    with open_runner() as runner, runner.start(program) as session:
        print(session.call("f", []).exception, session.read("copy").value)
except CannotConfine as error:
    print(error)
"""
NO_LISTENERS = """
import pyseccomp
add_rule = pyseccomp.SyscallFilter.add_rule
def older(self, action, *rest):
    if action == pyseccomp.NOTIFY:
        raise OSError(22, "Invalid argument")
    add_rule(self, action, *rest)
pyseccomp.SyscallFilter.add_rule = older
"""
USELESS_FILTER = """
import pyseccomp
pyseccomp.SyscallFilter.add_rule = lambda *rule: None
"""
A_NEW_RIGHT = """
import enum, py_landlock
rights = {right.name: right.value for right in py_landlock.AccessFs}
py_landlock.AccessFs = enum.IntFlag("AccessFs", {**rights, "NOT_YET": 1 << 40})
"""
NO_SUBREAPER = """
import pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(22), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, 36))
rules.load()
"""
MAY_MOUNT = subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0
ABIS = [99, pytest.param(0, marks=pytest.mark.skipif(not MAY_MOUNT, reason="needs a real root"))]


@pytest.fixture
def site(tmp_path):
    """The libraries' folder of a new environment, which borrows this one's."""
    venv.create(tmp_path / "venv", symlinks=True)
    [site] = (tmp_path / "venv").glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib") + "\n")
    return site


def attempt(site, change="", abi=99):
    """`change` is run first by every interpreter of the environment, the server's too."""
    (site / "change.py").write_text(change)
    (site / "change.pth").write_text("import change\n")
    env = {**os.environ, "PYTHONPATH": str(REPOSITORY), "GABARITO_LANDLOCK_ABI": str(abi)}
    command = [site.parents[2] / "bin/python", "-c", TRY_A_SOCKET]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=100)
    return done.stdout + done.stderr


@pytest.mark.parametrize("abi", ABIS)
def test_without_a_listener_the_plain_filter_holds(site, abi):
    assert attempt(site, NO_LISTENERS, abi).startswith("PermissionError")


@pytest.mark.parametrize("abi", ABIS)
def test_a_filter_that_does_not_hold_is_found_before_any_code_runs(site, abi):
    assert "would be able to open a socket" in attempt(site, USELESS_FILTER, abi)


def test_a_right_that_the_library_gains_is_not_asked_of_the_kernel(site):
    assert attempt(site, A_NEW_RIGHT).startswith("PermissionError")


def test_a_kernel_that_has_no_subreapers_will_do(site):
    assert attempt(site, NO_SUBREAPER).startswith("PermissionError")


def test_the_server_runs_this_copy_and_not_another_that_is_installed(site):
    shutil.copytree(REPOSITORY / "grader", site / "grader")
    assert attempt(site).split() == ["PermissionError", str(REPOSITORY / "grader/__init__.py")]


def test_a_broken_install_is_named_and_the_kernel_is_not_blamed(site):
    said = attempt(site, "import sys; sys.modules['py_landlock'] = None")
    assert "py_landlock" in said and "Install" in said and "Linux" not in said


def test_off_linux_only_ones_own_code_runs_without_being_asked_twice(monkeypatch):
    from grader.confine import open_runner
    from grader.model import CannotConfine, Program

    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CannotConfine, match="Dockerfile.*--no-sandbox"):
        open_runner()
    with open_runner(own_code=True) as runner:
        monkeypatch.undo()
        with runner.start(Program.module("a = 1")) as session:
            assert session.read("a").value == 1
