"""A full disk is our failure, whatever the student's code makes of it."""

import subprocess
import sys

import pytest
from lab import grade_lab, hand_in, make_lab, module, rows

SAVE = "np.save(path, np.ones(600_000))"  # 4.8 MB: within the lab's limit, and past the disk.
CLASS = {
    "in_a_call.py": module(length=f"def length(v, path='a.npy'):\n {SAVE}\n return (v @ v)**0.5"),
    "swallowed.py": module(
        mass=f"path = 'a.npy'\ntry:\n {SAVE}\n mass = 4.0\nexcept Exception:\n mass = 0.0"
    ),
    "tidied.py": module(
        length="import tempfile\ndef length(v):\n with tempfile.TemporaryFile() as path:\n"
        f"  {SAVE}\n return (v @ v)**0.5"
    ),
    "wrong.py": module(length="def length(v): return v @ v"),
}


def on_small_disk(folder, *command):
    """Run with a 3 MB disk of its own for temporary files."""
    script = 'mount -t tmpfs -o size=3m none "$0" && TMPDIR="$0" exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, *command]
    return subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_right_answer_that_found_no_room_is_withheld_and_run_again(tmp_path):
    course = make_lab(tmp_path)
    hand_in(tmp_path / "class", CLASS)
    (tmp_path / "small").mkdir()
    if on_small_disk(tmp_path / "small", "true").returncode:
        pytest.skip("this machine allows no mount namespace")
    command = [sys.executable, "-m", "grader", "grade", "lab", "class", "--jobs", "1"]
    run = on_small_disk(tmp_path / "small", *command)
    assert [row["total"] or row["status"] for row in rows(course).values()] == [*["error"] * 3, "7"]
    assert "TMPDIR" in run.stdout
    assert "Ran 3 " in grade_lab(course, "class").stdout
    assert [row["total"] for row in rows(course).values()] == ["8", "8", "8", "7"]
