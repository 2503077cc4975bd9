import ast
import io
import shutil
import struct
import zipfile
from dataclasses import replace

import nbformat
import pytest
from handouts import CENTRE, MEAN, answer, means_course, unpacked

from grader import grading, handout, intake
from grader.model import AssignmentError, Course, Limits, Verdict
from grader.program import reading
from grader.program.choosing import program_at, program_of
from grader.selfcheck import public
from grader.selfcheck.handout import INSTALL, find
from grader.suite import ensure
from grader.values import wire


@pytest.fixture
def built(means):
    return means[1]


@pytest.fixture
def course(means, tmp_path):
    return Course(means[0].root, tmp_path / "out")


def entries(content):
    """Every file of a zip, and of the zips inside it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            data = archive.read(name)
            yield from entries(data) if name.endswith(".whl") else [(name, data)]


def on_disk(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("lang", [None, "pt-BR"])
def test_no_secret_is_in_it(course, built, lang):
    tallest = built.suite.keys["tallest"].groups[0].trials[0].expected.value
    numbers = [987654.321, tallest]
    markers = [b"SECRET", b"np.sum(x) / len(x)", built.suite.keys["mean"].digest.encode()]
    markers += [struct.pack("<d", n) for n in numbers] + [str(n)[:9].encode() for n in numbers]
    files = dict(entries(handout.write_handout(course, built, lang).read_bytes()))
    assert "grader/values/wire.py" in files
    assert [(name, m) for name, data in files.items() for m in markers if m in data] == []
    assert [name for name in files if "templates/new" in name] == []


def test_the_public_suite_has_examples_and_nothing_else(course, built):
    folder = handout.write_handout(course, built, None).with_suffix("")
    suite = find([folder], ()).suite
    assert suite.reference is None
    assert not any(key.groups or key.hints or key.digest for key in suite.keys.values())
    [trial], [original] = suite.keys["mean"].examples, built.suite.keys["mean"].examples
    assert (trial.expected.value, trial.mistakes) == (3.0, {})
    assert original.mistakes
    assert wire.encode(trial.expected.noise) == wire.encode(original.expected.noise)


def test_a_slow_reference_still_raises_the_limit(built, tmp_path):
    key = built.suite.keys["mean"]
    slow = replace(key, examples=(replace(key.examples[0], cpu=0.3),))
    packed = public.pack(
        replace(built.suite, keys={**built.suite.keys, "mean": slow}), built.sources.spec.text
    )
    assert public.unpack("means", packed, tmp_path).keys["mean"].examples[0].cpu == 0.5


def test_two_builds_give_the_same_zip(course, built, runner, tmp_path):
    other = means_course(tmp_path / "elsewhere")
    again = handout.write_handout(other, ensure(other, "means", runner), "pt-BR")
    assert again.read_bytes() == handout.write_handout(course, built, "pt-BR").read_bytes()


def test_the_notebook_has_each_task_with_its_check(means_zip, tmp_path):
    folder = unpacked(means_zip(), tmp_path)
    notebook = nbformat.read(folder / "means.ipynb", 4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[2:4] == ["def mean(x):\n    ...", 'check("mean")']
    assert code[-2:] == ['check("why")', "check()"]
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for text in (
        "# Means",
        "## 1. `mean` (2 points)",
        "Not allowed here: `average`.",
        "mean(x=np.array([1., 2., 6.]))\n# A right answer: 3.0",
        "- **(b)** That.",
    ):
        assert text in prose


@pytest.mark.parametrize("lang", [None, "pt-BR"])
@pytest.mark.parametrize("name", ["means.ipynb", "means.py"])
def test_an_untouched_starter_is_graded_as_blank_with_no_note(
    means_zip, runner, tmp_path, built, name, lang
):
    path = unpacked(means_zip(lang), tmp_path) / name
    program = program_at(path, built.suite.assignment.outline, Limits())
    for cell in program.cells:
        if cell.kind == "code":
            ast.parse(cell.source)  # A magic would make every run import IPython.
    result, _ = grading.grade(built.suite, program, runner)
    assert {task.verdict for task in result.tasks} == {Verdict.BLANK}
    assert result.notes == ()


def test_the_whole_folder_can_be_handed_in(means_zip, built, runner, tmp_path):
    folder = unpacked(means_zip(), tmp_path / "work")
    answer(folder / "means.py", MEAN, CENTRE)
    (tmp_path / "class").mkdir()
    shutil.make_archive(tmp_path / "class/sample", "zip", folder)
    [submission] = intake.find(tmp_path / "class", Limits()).submissions
    program = program_of(reading.read(submission, Limits()), built.suite.assignment.outline)
    result, _ = grading.grade(built.suite, program, runner)
    assert (result.filename, result.points) == ("means.py", 3)


def test_each_starter_says_that_values_are_checked_for_form_only(course, built):
    folder = handout.write_handout(course, built, None).with_suffix("")
    for name in ("README.md", "means.ipynb", "means.py"):
        words = (folder / name).read_text("utf-8").replace("\n# ", " ")
        assert "checked for their form only" in words


def test_statements_and_points_are_in_the_chosen_language(means_zip, tmp_path):
    folder = unpacked(means_zip("pt-BR"), tmp_path)
    for name in ("means.ipynb", "means.py"):
        text = (folder / name).read_text("utf-8")
        assert "Devolva a média." in text and "(1,5 pontos)" in text
    guide = (folder / "README.md").read_text("utf-8")
    assert guide.startswith("# Médias") and INSTALL in guide and "Set up" not in guide


def test_rebuilding_leaves_exactly_the_zips_files(course, built):
    folder = handout.write_handout(course, built, "pt-BR").with_suffix("")
    (folder / "__pycache__").mkdir()
    (folder / "__pycache__/means.pyc").write_bytes(b"")
    told = []
    archive = handout.write_handout(
        course, replace(built, suite=replace(built.suite, data={})), None, told.append
    )
    with zipfile.ZipFile(archive) as zipped:
        assert on_disk(folder) == {name: zipped.read(name) for name in zipped.namelist()}
    assert not (folder / "data").exists()
    assert told == [] and not list(folder.parent.glob("*saved*"))


def test_rebuilding_moves_work_aside_and_says_so(course, built, tmp_path):
    folder = handout.write_handout(course, built, None).with_suffix("")
    pristine, told = on_disk(folder), []
    for attempt in (1, 2):
        work = {"means.py": b"mine %d" % attempt, "data/more.txt": b"1", "notes/a.txt": b"2"}
        for name, content in work.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        handout.write_handout(course, built, None, told.append)
        assert on_disk(folder) == pristine
        assert on_disk(folder.with_name(f"handout-saved-{attempt}")) == work
        assert f"handout-saved-{attempt}" in told[-1]


def test_rebuilding_never_follows_a_link(course, built, tmp_path):
    folder = handout.write_handout(course, built, None).with_suffix("")
    (folder / "data").rename(tmp_path / "own")
    (folder / "data").symlink_to(tmp_path / "own")
    handout.write_handout(course, built, None, lambda text: None)
    assert (tmp_path / "own/heights.txt").exists() and not (folder / "data").is_symlink()


@pytest.mark.parametrize("name", ["means.py", "Requirements.txt", "selfcheck/x.csv"])
def test_a_data_file_cannot_replace_one_of_ours(course, built, name):
    clashing = replace(built, suite=replace(built.suite, data={name: b""}))
    with pytest.raises(AssignmentError, match=f"data/{name}: .*Rename"):
        handout.write_handout(course, clashing, None)


def test_the_datas_own_readme_is_kept(course, built):
    own = replace(built, suite=replace(built.suite, data={"README.md": b"On the data"}))
    files = on_disk(handout.write_handout(course, own, None).with_suffix(""))
    assert files["README.md"] == b"On the data" and b"pytest" in files["GUIDE.md"]


def test_a_course_can_reword_the_guide(built, tmp_path):
    course = Course(tmp_path, tmp_path / "out")
    (course.templates / "handout").mkdir(parents=True)
    (course.templates / "handout/guide.md").write_text("Send {{ notebook }} & wait.")
    folder = handout.write_handout(course, built, None).with_suffix("")
    assert (folder / "README.md").read_text() == "Send means.ipynb & wait.\n"
