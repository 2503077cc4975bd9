"""What a student's page shows of the work that a person marks."""

from pages.made import WHY, Read, graded, outcome, outline, render

from grader.i18n import Language
from grader.model import Mark, Output, Picture, RanCell, Status, Verdict
from grader.pages.feedback import Pages

OF = outline(WHY)


def answer_of(text, *cells):
    task = outcome(WHY, Verdict.UNMARKED, text=text, cells=tuple(range(1, len(cells) + 1)))
    page = render(graded(task, of=OF), cells, of=OF)
    return Read(page[page.index("Your answer") : page.index("as it ran")])


def test_pictures_of_one_name_stay_in_their_order():
    named = "![image.png](attachment:image.png)"
    pictures = [Picture("attachment:image.png", "image/png", c) for c in (b"ABC", b"DEF")]
    cells = [RanCell(kind="markdown", source=named, pictures=(one,)) for one in pictures]
    answer = answer_of(f"{named}\n\n{named}", *cells)
    assert [at["src"][-4:] for tag, at in answer.tags if tag == "img"] == ["QUJD", "REVG"]
    assert "[image.png]" not in answer.text


def test_an_answer_with_code_shows_what_it_printed_and_drew():
    outputs = (Output(kind="stdout", text="slope 0.25"), Output(kind="png", image=b"ABC"))
    code = RanCell(kind="code", source="plt.plot(x)", outputs=outputs)
    answer = answer_of(
        "It bends.\n\nplt.plot(x)", RanCell(kind="markdown", source="It bends."), code
    )
    assert "It bends. plt.plot(x) slope 0.25" in answer.text and answer.count("img") == 1


def test_a_comment_reaches_a_student_whose_work_could_not_be_read():
    marks = {"why": Mark(comments=("Send the notebook too.",))}
    grade = graded(of=OF, status=Status.UNREADABLE, marks=marks)
    assert "Send the notebook too." in render(grade, of=OF)
    assert "why: Send the notebook too." in Pages(OF, Language()).comment(grade)
