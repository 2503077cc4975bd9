import pytest
from intake_support import DOUBLE, OUTLINE, STARTER, WORK, handed_in, ipynb

from grader.model import Cell, WrittenAnswer
from grader.program import written

ANSWER = "Porque $X^T r = 0$.\n\n## `double`\n    w = (XᵀX)⁻¹Xᵀy"
WHY, WHY_BOX = written.question_cells("why", "## 3. `why`\n\nExplique, usando `double`.")
HOW, HOW_BOX = written.question_cells("how", "## 4. `how`\n\nDeduza.")
BEFORE = [written.given("# Sample\n\nIntro."), Cell("code", DOUBLE)]
AFTER = [written.given("## Check your work"), Cell("code", "from grader import check\ncheck()")]


def texts(cells, outline):
    return {name: answer.text for name, answer in written.answers(cells, outline).items()}


def cells_of(*middle):
    cells = [*BEFORE, *middle, *AFTER]
    return [cell if isinstance(cell, Cell) else Cell("markdown", cell) for cell in cells]


def answers(*middle):
    return texts(cells_of(*middle), OUTLINE)


def test_an_untouched_starter_has_no_answers():
    assert answers(WHY, WHY_BOX, Cell("code", 'check("why")'), "", HOW, HOW_BOX) == {}
    module = f"# Explain.\n{written.module_stub('why')}\n\n# Derive it.\nhow = ...\n\n# Next\n"
    assert texts([Cell("code", module)], OUTLINE) == {}


@pytest.mark.parametrize(
    "cells",
    [
        [WHY, f"**[why]** {ANSWER}"],
        [WHY, f"{WHY_BOX}\n{ANSWER}"],
        [WHY, ANSWER],
        [WHY, WHY_BOX, ANSWER],
        [WHY, ANSWER, WHY_BOX],
        [WHY + ANSWER, WHY_BOX],
        [WHY.rstrip() + ANSWER],
        [WHY, WHY_BOX, Cell("code", 'check("why")'), ANSWER],
        [WHY, WHY_BOX, Cell("code", "\n".join(f"# {line}" for line in ANSWER.split("\n")))],
        [WHY, Cell("code", f'why = """{ANSWER}"""')],
        [ANSWER, WHY, WHY_BOX],
        [f"{WHY_BOX} {ANSWER}"],
        [WHY, WHY_BOX, WHY, ANSWER],
    ],
    ids=range(13),
)
def test_an_answer_is_found_wherever_it_was_typed(cells):
    assert answers(*cells, HOW, HOW_BOX) == {"why": ANSWER}


@pytest.mark.parametrize("heading", ["## 3. `why` (1 point)\nExplain.", "### 3. why"])
def test_with_no_anchors_an_answer_follows_the_heading_that_names_it(heading):
    cells = [Cell("markdown", text) for text in (heading, "Because.", "## `halve`", "Halve it.")]
    assert texts(cells, OUTLINE) == {"why": "Because."}
    assert answers(heading, "Because.", HOW, HOW_BOX) == {"why": "Because."}


def test_an_answer_typed_inside_the_question_is_shown_with_it():
    found = answers(WHY.replace("Explique", "It is orthogonal. Explique"), WHY_BOX)
    assert "It is orthogonal." in found["why"]


def test_neighbouring_answers_stay_apart():
    assert answers(WHY, "One", HOW, "Two", Cell("code", STARTER), "Loose") == {
        "why": "One",
        "how": "Two",
    }
    assert answers(WHY, HOW, "**[how]** Two", "**[why]** One") == {"why": "One", "how": "Two"}


def test_code_after_an_unanswered_question_is_not_its_answer():
    assert answers(WHY, WHY_BOX, Cell("code", "import numpy as np\n" + WORK)) == {}


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (written.module_stub("why").replace("...", r"\theta = 1"), r"\theta = 1"),
        ('why = "It is \\"so\\"."', 'It is \\"so\\".'),
        ("why = (\n    'One, '\n    'two.'\n)", "One, two."),
        (written.module_stub("why") + "\n# In a comment.", "In a comment."),
        ('def broken(:\nwhy = """Still found."""', "Still found."),
    ],
)
def test_a_module_answers_in_a_string(source, answer):
    assert texts([Cell("code", f"{source}\n\n{WORK}")], OUTLINE) == {"why": answer}


@pytest.mark.parametrize("style", ["nbconvert", "colab"])
def test_answers_outlast_an_export_to_a_module(style):
    def exported(cell):
        if cell.kind == "code":
            return f"# In[ ]:\n\n\n{cell.source}" if style == "nbconvert" else cell.source
        if style == "colab":
            return f'"""{cell.source}\n"""'
        return "\n".join(f"# {line}" for line in cell.source.split("\n"))

    module = "\n\n".join(map(exported, cells_of(WHY, ANSWER, HOW, HOW_BOX)))
    assert texts([Cell("code", module)], OUTLINE) == {"why": ANSWER}


def test_an_answer_in_another_file_is_kept(tmp_path):
    notebook = ipynb(STARTER, ("markdown", WHY), ("markdown", "Because."))
    program = handed_in(tmp_path, {"hw.py": WORK, "hw.ipynb": notebook})
    assert program.filename == "hw.py"
    assert program.written == {"why": WrittenAnswer(text="Because.")}


def test_a_huge_answer_is_cut():
    assert len(answers(WHY, "word " * 100_000)["why"]) == written.LONGEST + 4


def test_an_answer_knows_its_cells():
    plot = Cell("code", "plt.plot(x, y)")
    cells = cells_of(WHY, WHY_BOX, "It bends:", plot, "Strayed.", HOW, HOW_BOX)
    assert written.answers(cells, OUTLINE)["why"].cells == (5, 6, 7)
    assert written.answers(cells_of("Strayed.", WHY, WHY_BOX), OUTLINE)["why"].cells == (3,)


@pytest.mark.parametrize("name", ["answers.pdf", "Respostas.DOCX", "scans/1.jpeg", "notes.txt"])
def test_no_answer_is_blank_beside_a_document(tmp_path, name):
    program = handed_in(tmp_path, {"hw.py": f"{WORK}# See answers.pdf", name: b"%PDF-1"})
    assert [answer.enclosures for answer in program.written.values()] == [(name,), (name,)]


def test_data_and_the_handouts_own_files_are_no_answer(tmp_path):
    others = {"a.txt": "1 2", "b.csv": "1", "README.md": "In `hw.ipynb`", "requirements.txt": "x"}
    assert handed_in(tmp_path, {"hw.py": f"{WORK}load('a.txt')", **others}).written == {}


@pytest.mark.parametrize("name", ["photo.png", "answers.pdf"])
def test_another_picture_or_document_makes_another_answer(tmp_path, name):
    def attached(content):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        notebook = ipynb(WORK, ("markdown", WHY), ("markdown", "See ![](photo.png)"))
        return handed_in(folder, {"hw.ipynb": notebook, name: content}).written["why"].attached

    assert attached(b"first") == attached(b"first") != attached(b"second")


@pytest.mark.parametrize("code", ["np.linalg.cond(X)", "%time w = fit(X)  # Try", "X.shape"])
def test_scratch_code_alone_is_no_answer(code):
    assert answers(WHY, WHY_BOX, Cell("code", code)) == {}
    assert code in answers(WHY, f"{WHY_BOX} See below.", Cell("code", code))["why"]


@pytest.mark.parametrize("code", ["No", "It is not unique.", 'print("the rank is only four")'])
def test_words_in_a_code_cell_are_an_answer(code):
    assert answers(WHY, WHY_BOX, Cell("code", code)) == {"why": code}
