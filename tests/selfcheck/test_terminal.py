import os

import pytest
from handouts import CENTRE, MEAN, WRONG_MEAN, answer, python
from support import make_course, run_grader

from grader import handout, suite
from grader.cli import main

ASCII = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def check(monkeypatch, capsys):
    def run(*args, cwd):
        monkeypatch.chdir(cwd)
        monkeypatch.setenv("LC_ALL", "C.UTF-8")
        return main(["check", *map(str, args)]), "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("name", ["means.ipynb", "means.py"])
def test_a_student_fails_fixes_and_passes(folder, check, name):
    path = answer(folder / name, WRONG_MEAN, CENTRE)
    code, text = check(name, cwd=folder)
    assert code == 1 and "Expected: 3" in text and "SECRET" not in text
    fixed = path.read_text().replace("return sum(x)", "return sum(x) / len(x)")
    path.write_text(fixed.replace("student_seed(STUDENT_ID)", "student_seed(42)"))
    code, text = check(name, cwd=folder)
    assert code == 0 and "not your grade" in text and "hidden cases" in text
    assert f"`{name}`, as saved 0 min ago" in text
    assert "Left blank: tallest, facts, best, picture, why." in text


def test_a_value_is_checked_for_form_only(folder, check):
    answer(folder / "means.py", MEAN, CENTRE, "tallest = -1.0", 'best = "a"')
    code, text = check("means.py", cwd=folder)
    assert code == 0 and "form only, not for being right: tallest, best." in text
    path = folder / "means.py"
    path.write_text(path.read_text().replace('best = "a"', 'best = "z"'))
    assert check("means.py", cwd=folder)[0] == 1


@pytest.mark.parametrize(
    ("value", "said"),
    [("1,85", "decimal point"), ('"1.85"', "is text"), ("[1.0, 2.0, 3.0]", "One number")],
)
def test_what_cannot_be_one_number_has_the_wrong_form(folder, check, value, said):
    answer(folder / "means.py", f"tallest = {value}")
    code, text = check("means.py", "tallest", cwd=folder)
    assert code == 1 and said in text


@pytest.mark.parametrize("value", ["1", "0.0", "[2.5]", "10**30"])
def test_any_one_number_has_the_right_form_and_no_more(folder, check, value):
    answer(folder / "means.py", f"tallest = {value}")
    code, text = check("means.py", "tallest", cwd=folder)
    assert code == 0 and "whether it is right was not checked" in text


def test_a_syntax_error_is_shown_once(folder, check):
    answer(folder / "means.py", "def mean(x):\n    return 1 +")
    assert check("means.py", cwd=folder)[1].count("Syntax error") == 1


def test_named_tasks_alone_are_checked(folder, check):
    answer(folder / "means.py", MEAN)
    code, text = check("means.py", "mean", cwd=folder)
    assert code == 0 and "not checked this time: 6" in text


def test_a_blank_student_id_is_warned_of(folder, check):
    path = folder / "means.py"
    assert "`STUDENT_ID` is blank" in check(path, cwd=folder)[1]
    path.write_text(path.read_text().replace('STUDENT_ID = ""', 'STUDENT_ID = "42"'))
    assert "STUDENT_ID" not in check(path, cwd=folder)[1]


def test_the_handout_is_found_here_or_beside_the_file(folder, check, tmp_path):
    path = answer(folder / "means.py", MEAN, CENTRE)
    assert check(path, cwd=tmp_path)[0] == 0
    outside = path.rename(tmp_path / "mine.py")
    assert check(outside, cwd=folder)[0] == 0
    code, text = check(outside, cwd=tmp_path)
    assert code == 2 and "No handout was found" in text


def test_two_handouts_can_share_a_folder(folder, check, runner, tmp_path):
    spec = (
        'from grader import task, case\n@task(points=1, examples=[case(x=2)])\ndef twice(x): "2x"'
    )
    course = make_course(tmp_path / "c", "a", spec=spec, solution="def twice(x): return 2 * x")
    second = handout.write_handout(course, suite.ensure(course, "a", runner), None)
    (second.with_suffix("") / "selfcheck/a").rename(folder / "selfcheck/a")
    (folder / "one.py").write_text("def twice(x): return x + x")
    answer(folder / "means.py", MEAN, CENTRE)
    assert [check(name, cwd=folder)[0] for name in ("one.py", "means.py")] == [0, 0]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([], "grader check means.ipynb"),
        (["gone.py"], "gone.py"),
        (["data"], "data"),
        (["README.md"], "grader check means.ipynb"),
        (["means.py", "center"], "`centre`?"),
        (["means.py", "zzz"], "mean, centre, tallest"),
    ],
)
def test_misuse_is_one_line_in_the_handouts_language(folder, pasta, check, args, said):
    english, portuguese = check(*args, cwd=folder), check(*args, cwd=pasta)
    for code, text in (english, portuguese):
        assert code == 2 and said in text and text.count("\n") == 1
    assert english != portuguese


@pytest.mark.parametrize(
    "name", ["selfcheck/means/examples.bin", "selfcheck/means/about.json", "data/heights.txt"]
)
def test_a_damaged_handout_is_named(folder, check, name):
    if name.startswith("data"):
        (folder / name).unlink()
    else:
        (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    code, text = check("means.py", cwd=folder)
    assert code == 2 and "Unpack it again" in text and name.rpartition("/")[2] in text


def test_changed_data_is_pointed_out(folder, check):
    (folder / "data/heights.txt").write_text("1\n2\n")
    assert "`data/heights.txt` has been changed" in check("means.py", cwd=folder)[1]


def test_a_damaged_notebook_fails_with_its_cause(folder, check):
    path = folder / "means.ipynb"
    path.write_bytes(path.read_bytes()[:500])
    code, text = check(path, cwd=folder)
    assert code == 1 and "means.ipynb" in text


def test_a_function_that_ends_python_costs_only_its_task(folder, check):
    answer(folder / "means.py", MEAN, "def centre(x):\n    import os; os._exit(0)")
    code, text = check("means.py", cwd=folder)
    assert code == 1 and "[ok] mean" in text and "[XX] centre" in text


def test_portuguese_survives_an_ascii_locale(pasta):
    source = answer(pasta / "means.py", MEAN, "def centre(x):\n    raise ValueError('não λ')")
    source.rename(pasta / "cópia.py")
    done = run_grader("check", "cópia.py", cwd=pasta, env=ASCII)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("Medias") and "nao ?" in done.stdout
    done = run_grader("check", "ausência.py", cwd=pasta, env=ASCII)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_running_the_module_checks_it(folder, tmp_path):
    path = answer(folder / "means.py", MEAN)
    path.write_text(path.read_text().replace('r"""\n...', 'r"""\nBecause.') + '    check("why")\n')
    done = python("means.py", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert "[ok] mean" in done.stdout and "[XX] centre" in done.stdout
    assert done.stdout.count("To be marked by a person: why.") == 2
