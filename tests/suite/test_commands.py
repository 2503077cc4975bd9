import zipfile

import pytest
from support import run_grader

from grader.cli import main


def test_a_new_assignment_builds_and_passes_its_audit(tmp_path):
    assert "grader build first" in run_grader("new", "first", cwd=tmp_path).stdout
    built = run_grader("build", "first", cwd=tmp_path)
    assert (built.returncode, built.stderr) == (0, "")
    assert "Warning" not in built.stdout
    with zipfile.ZipFile(tmp_path / "results/first/handout.zip") as handout:
        assert any(name.endswith("first.ipynb") for name in handout.namelist())
    audited = run_grader("audit", "first", cwd=tmp_path)
    assert audited.returncode == 0, audited.stdout


@pytest.mark.parametrize("id", ["../up", "a b", ".hidden", "", "x" * 65, "a/b", "a\n"])
def test_an_unsafe_id_is_refused(tmp_path, capsys, id):
    assert main(["new", id, "--course", str(tmp_path / "course")]) == 2
    assert "cannot be an assignment's id" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_new_never_overwrites(tmp_path, capsys):
    mine = tmp_path / "solutions/first/solution.py"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert main(["new", "first", "--course", str(tmp_path)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert mine.read_text() == "mine"
    assert not (tmp_path / "assignments").exists()
