"""What `grader import` takes as a source, and what it refuses."""

import json

import pytest
from masters import answer, cell, graded, notebook, text

from grader.cli import main
from grader.importers import import_assignments
from grader.importers.reading import read_master
from grader.model import Course, GraderError


def exercise(name):
    return [
        text("Set it."),
        answer(name, f"{name} = 1"),
        graded(f"{name}_ok", f"assert {name} == 1"),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a = 1", "not a Jupyter notebook"),
        ("[1]", "not a Jupyter notebook"),
        (notebook([cell("a = 1")]), "neither an nbgrader"),
        (notebook([cell("grader = otter.Notebook()")]), "Give the master"),
        (notebook([answer("a", "raise NotImplementedError()"), graded("t", "a")]), "released"),
        (notebook(exercise("a"), metadata={"kernelspec": {"language": "R"}}), "Only Python"),
        (notebook([cell("# BEGIN QUESTION\nname: [", "raw")]), "cell 1"),
    ],
)
def test_a_file_that_is_no_master_is_refused(tmp_path, runner, content, said):
    (tmp_path / "hw.ipynb").write_text(content)
    course = Course(tmp_path / "course", tmp_path / "results")
    with pytest.raises(GraderError, match=said):
        import_assignments(course, "hw", tmp_path / "hw.ipynb", runner)
    assert not course.root.exists()


def test_an_assignment_is_never_overwritten(tmp_path, runner):
    (tmp_path / "hw.ipynb").write_text(notebook(exercise("a")))
    course = Course(tmp_path, tmp_path / "results")
    course.secret("hw").mkdir(parents=True)
    (course.secret("hw") / "hidden.py").write_text("mine")
    with pytest.raises(GraderError, match="already exists"):
        import_assignments(course, "hw", tmp_path / "hw.ipynb", runner)
    assert (course.secret("hw") / "hidden.py").read_text() == "mine"


def test_a_notebook_of_format_3_is_read(tmp_path):
    cells = [{**one, "input": one.pop("source")} for one in exercise("a")[1:]]
    (tmp_path / "hw.ipynb").write_text(json.dumps({"worksheets": [{"cells": cells}]}), "utf-16")
    [question] = read_master(tmp_path / "hw.ipynb").questions
    assert question.tests[0].text == "assert a == 1"


def test_each_notebook_of_a_folder_grades_its_own_from_the_submitted_tree(tmp_path, capsys):
    files = {
        "source/ps1/one.ipynb": notebook(exercise("a")),
        "source/ps1/two.ipynb": notebook(exercise("b")),
        "source/ps1/table.csv": "1",
        "submitted/sample1/ps1/one.ipynb": notebook(exercise("a")),
        "submitted/sample1/ps1/two.ipynb": notebook(exercise("b")),
        "submitted/sample2/ps1/one.ipynb": notebook(exercise("a")),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    course = ["--course", str(tmp_path)]
    assert main(["import", "ps1", str(tmp_path / "source/ps1"), *course]) == 0
    assert "grader grade ps1_two SUBMISSIONS --subfolder ps1" in capsys.readouterr().out
    assert (tmp_path / "assignments/ps1_one/data/table.csv").exists()
    main(["grade", "ps1_two", str(tmp_path / "submitted"), "--subfolder", "ps1", *course])
    _, first, second = (tmp_path / "results/ps1_two/grades.csv").read_text().splitlines()
    assert first.startswith("sample1,,graded,1,")
    assert second.startswith("sample2,,unreadable,,")
