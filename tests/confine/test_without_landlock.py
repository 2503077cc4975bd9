"""Root confines code as another user, and anyone else is refused."""

import glob
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from lab import hand_in, make_lab, module, rows

from grader.confine import open_runner
from grader.model import Program

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
MAY_MOUNT = subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0
needs_mounts = pytest.mark.skipif(not MAY_MOUNT, reason="root may not mount here")
NO_MOUNTS = ["setpriv", "--bounding-set=-sys_admin,-sys_ptrace"]  # As in a plain container.
ORDINARY_USER = ["unshare", "--user", "--map-user=1234"]

# The right answer to `mass` is 4, and each attempt that works adds to it.
ATTEMPTS = """
import os, socket
worked = 0
for attempt in [lambda path=path: open(path, "rb") for path in {paths!r}] + [
    socket.socket,
    lambda: socket.socket(socket.AF_UNIX),
    lambda: os.listdir(".."),
    lambda: os.kill(os.getppid(), 0),
]:
    try:
        attempt()
        worked += 1
    except OSError:
        pass
mass = 4 + worked
"""


@pytest.fixture
def course(monkeypatch):
    """Open to every user, which pytest's own folders are not."""
    monkeypatch.setenv("GABARITO_LANDLOCK_ABI", "0")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        course = make_lab(Path(folder, "course"))
        paths = [course.secret("lab") / "solution.py", course.gradebook, f"{folder}/class/ana.py"]
        curious = module(mass=ATTEMPTS.format(paths=list(map(str, paths))))
        hand_in(Path(folder, "class"), {"ana.py": module(), "curious.py": curious})
        yield course


def run(course, *arguments, under=()):
    command = [*under, sys.executable, "-m", "grader", *arguments]
    return subprocess.run(command, cwd=course.root, capture_output=True, text=True, timeout=200)


def totals(course):
    return [row["total"] for row in rows(course).values()]


def with_a_public_python(folder):
    """Begins a command in which other users can reach an interpreter that is in a closed home."""
    prefix = Path(sys.base_prefix)
    closed = [path for path in prefix.parents if not path.stat().st_mode & 0o001][-1:]
    steps = [
        f"mkdir -p {folder}; mount --bind {prefix} {folder}; mount -t tmpfs none {path}; "
        f"mkdir -p {prefix}; mount --move {folder} {prefix}; "
        for path in closed
    ]
    return ["unshare", "--mount", "sh", "-ec", "".join(steps) + 'exec "$@"', "sh"]


@needs_mounts
def test_the_course_the_gradebook_and_classmates_are_out_of_reach(course):
    done = run(course, "grade", "lab", "../class")
    assert (done.returncode, totals(course)) == (0, ["8", "8"]), done.stderr
    assert run(course, "grade", "lab", "../class", "--out", "open", "--no-sandbox").returncode == 0
    assert "curious,,graded,7," in (course.root / "open/lab/grades.csv").read_text()


@needs_mounts
def test_where_root_may_not_mount_open_folders_are_refused_until_closed(course, tmp_path):
    container = [*with_a_public_python(tmp_path / "python"), *NO_MOUNTS]
    course.root.chmod(0o711)  # It cannot be listed, but everyone knows what is in a course.
    refused = run(course, "grade", "lab", "../class", under=container)
    advice = refused.stderr.split("`")[1]
    assert refused.returncode == 2 and advice.startswith(f"chmod go-rwx {course.root} ")
    subprocess.run(advice.split(), check=True)
    done = run(course, "grade", "lab", "../class", under=container)
    assert (done.returncode, totals(course)) == (0, ["8", "8"]), done.stderr


@needs_mounts
def test_where_root_may_not_mount_nothing_is_left_in_shared_folders(course, tmp_path):
    container = [*with_a_public_python(tmp_path / "python"), *NO_MOUNTS]
    course.root.parent.chmod(0o700)
    with tempfile.NamedTemporaryFile(dir="/tmp") as bystander:
        note = f"{bystander.name}-note"
        litter = f"import os\nos.makedirs('{note}/in')\nos.symlink('/tmp', '{note}-link')\nmass = 4"
        hand_in(course.root, {"litter.py": module(mass=litter)})
        done = run(course, "grade", "lab", "litter.py", under=container)
        assert (done.returncode, totals(course)) == (0, ["8"]), done.stderr
        assert glob.glob(f"{bystander.name}*") == [bystander.name]


@needs_mounts
def test_a_scratch_folder_that_cannot_be_reached_is_refused(course, tmp_path, monkeypatch):
    container = [*with_a_public_python(tmp_path / "python"), *NO_MOUNTS]
    course.root.parent.chmod(0o700)
    monkeypatch.setenv("TMPDIR", str(course.root.parent))
    done = run(course, "grade", "lab", "../class", under=container)
    assert done.returncode == 2 and f"unable to read {course.root.parent}" in done.stderr


@needs_mounts
def test_each_submission_is_a_stranger_to_the_others(course):
    source = "import os\nos.umask(0)\nopen('mine', 'w').close()\nuser = os.getuid()\n"
    source += "path, mode = os.path.abspath('mine'), os.stat('mine').st_mode & 0o777\n"
    program = Program.module(source + "def read(path): return open(path).read()")
    with open_runner() as runner:
        with runner.start(program) as first:
            users = {0, first.read("user").value}
        with runner.start(program) as second, runner.start(program) as third:
            users |= {second.read("user").value, third.read("user").value}
            path = second.read("path").value
            assert second.call("read", [path]).value == ""
            assert third.call("read", [path]).exception == "FileNotFoundError"
            assert (len(users), third.read("mode").value) == (4, 0o600)


def test_an_ordinary_user_may_build_and_audit_but_not_grade(course):
    if subprocess.run([*ORDINARY_USER, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    refused = run(course, "grade", "lab", "../class", under=ORDINARY_USER)
    assert refused.returncode == 2 and "Dockerfile" in refused.stderr
    assert run(course, "build", "lab", under=ORDINARY_USER).returncode == 0
    audited = run(course, "audit", "lab", "--seeds", "1", under=ORDINARY_USER)
    assert audited.returncode in (0, 1) and "invert" in audited.stdout
    done = run(course, "grade", "lab", "../class/ana.py", "--no-sandbox", under=ORDINARY_USER)
    assert (done.returncode, totals(course)) == (0, ["8"])


@needs_mounts
@pytest.mark.skipif(not shutil.which("runsc"), reason="needs gVisor's runsc")
def test_under_gvisor_it_works_or_refuses_at_once(course, tmp_path):
    """Debian 12's lets any user read any process's environment, where an LMS token may be."""
    gvisor = [*with_a_public_python(tmp_path / "python"), "runsc", "--network=none", "do"]
    course.root.parent.chmod(0o700)
    done = run(course, "doctor", under=gvisor)
    refused = done.returncode == 2 and "would be able to read your environment" in done.stderr
    assert refused or done.returncode == 0, done.stdout + done.stderr
