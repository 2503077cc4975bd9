import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from pages.made import PROJECT, WHY, Read, graded, group, outcome, outline, render, shown

from grader.explain import bounds, highlight, prose
from grader.i18n import Language
from grader.model import Excerpt, Message, Note, Output, Place, RanCell, Student, Verdict, msg
from grader.selfcheck.checkup import Checkup
from grader.selfcheck.report import check_html, check_text

MARKUP = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</pre></style></title><iframe src=//example.invalid>",
    "[a](https://example.invalid) ![b](https://example.invalid/b.png) <https://example.invalid>",
    "[a]\n\n[a]: https://example.invalid",
    '```"><iframe>\nx\n```',
    r"$\text{<script>alert(1)</script>}$ $\text{&lt;iframe&gt;}$ $$</math><iframe>$$",
    r"$\href{https://example.invalid}{x} \style{background:url(//example.invalid)}{y}$",
    r'$\color{" onclick="alert(1)}{x} \class{card}{y} \hspace{"><iframe>}$',
    "\\begin{align}\\verb|<iframe>|\\end{align}",
    "\x1b[31m<iframe>\x1b]8;;https://example.invalid\x1b\\x {oops} {{ 7 * 7 }}",
]


def everywhere(words):
    """A result and a transcript with `words` in every field that a student can fill."""
    place = Place(cell=1, line=1, code=words, file=words)
    note = Note(message=msg("Said {what}.", what=words), place=place)
    table = pd.DataFrame({words: [words]}, index=[words])
    case = shown(
        message=Message(words),
        arguments={"X": np.eye(2)},
        expected=np.ones(2),
        got=table,
        place=place,
        output=words,
    )
    task = outcome(
        examples=(case,),
        groups=(group(practice=shown(Verdict.TYPE, expected=1, got={words: words})),),
        notes=(note,) * 20,
        code=Excerpt(place=place, source=words),
    )
    outputs = tuple(Output(kind=kind, text=words) for kind in ("stdout", "text", "error"))
    cells = (
        RanCell(kind="markdown", source=words),
        RanCell(kind="code", source=words, outputs=outputs),
    )
    return task, note, cells


def assert_inert(html):
    for tag, attributes in Read(html).tags:
        assert tag not in ("script", "iframe", "img", "object", "form")
        for name, value in attributes.items():
            assert not name.startswith("on") and name != "src"
            assert "example.invalid" not in (value or "")
            assert name != "href" or value.startswith(("#", "data:,"))


@pytest.mark.parametrize("words", MARKUP)
def test_markup_stays_text(words):
    task, note, cells = everywhere(words)
    of = outline(PROJECT, WHY)
    grade = graded(
        task,
        outcome(WHY, Verdict.UNMARKED, text=words),
        of=of,
        student=Student(key="k", name=words),
        filename=words,
        notes=(note,),
    )
    page = render(grade, cells, of=of)
    assert_inert(page)
    assert_inert(check_html(Checkup(of, grade.result, [note]), Language()))
    assert " ".join(words.replace("\x1b", "\ufffd").split()) in Read(page).text
    assert "\x1b" not in page + check_text(Checkup(of, grade.result, [note]), Language())


PIECES = r"""$ $$ { } ^ _ & \\ \frac \sqrt [ ] ( ) ! < > ` " ''' * # | x 1 \left \right \text \href
    \begin{matrix} \end{matrix} \begin{array} \end{array} \color \mathbf \limits \over \choose
    \operatorname \hspace <img &#x3c; onload= \big \not \substack \genfrac""".split()  # noqa: SIM905


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, "\n", "\r", " ", "\x0c", "\ufeff"])).map("".join))
def test_any_text_renders_and_code_keeps_its_lines(words):
    assert_inert(prose.markdown(words) + prose.markdown(f"$${words}$$"))
    coloured, plain = highlight.code(words), highlight.plain_code(words)
    assert coloured.count("\n") == plain.count("\n")
    assert Read(coloured).text == Read(plain).text


@pytest.mark.parametrize(
    "latex",
    [
        r"\sideset{a}{b}{" * 9 + "x" + "}" * 9,
        r"\def\a{\a\a}\a",
        r"\newcommand{\a}{\a\a}\a",
        "{" * 900 + "}" * 900,
        r"\frac",
        "x" * 4000,
    ],
)
def test_maths_that_cannot_be_typeset_safely_is_shown_as_its_source(latex):
    read = Read(prose.markdown(f"${latex}$"))
    assert read.text == latex and read.count("math") == 0


@pytest.mark.parametrize("source", ["$$a\n\n" * 500, "|a" * 200 + "\n" + "|-" * 200 + "\nx" * 99])
def test_short_markdown_that_asks_for_much_work_is_not_parsed(source):
    assert prose.markdown(source) == source


def code(source, *outputs):
    return RanCell(kind="code", source=source, outputs=outputs)


HUGE = {
    "one line": lambda: [code("x", Output(kind="stdout", text="<" * 5_000_000))],
    "outputs": lambda: [code("x", *[Output(kind="stdout", text="😀" * 5000)] * 100)] * 100,
    "one cell": lambda: [code("1,'" * 1_000_000)],
    "blank lines": lambda: [code("x" + "\n" * 1_000_000 + "x")] * 50,
    "cells": lambda: [code(f"x = {n}") for n in range(20_000)],
    "images": lambda: [code("x", *[Output(kind="png", image=bytes(90_000))] * 20)] * 20,
    "one image": lambda: [code("x", Output(kind="png", image=bytes(3_000_000)))],
    "table": lambda: [
        RanCell(kind="markdown", source="|a" * 900 + "\n" + "|-" * 900 + "\nx" * 900)
    ],
    "maths": lambda: [RanCell(kind="markdown", source=f"{n}" + "$x$ " * 9000) for n in range(50)],
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_notebook_makes_a_page_under_2_mb_that_keeps_its_tasks(kind):
    page = render(graded(outcome(verdict=Verdict.SIGN)), tuple(HUGE[kind]()))
    assert len(page.encode()) < 2_000_000
    assert "wrong sign" in page and "as it ran" in page


def test_much_printing_leaves_room_for_the_code_after_it():
    page = render(graded(outcome()), (*HUGE["outputs"](), code("the_last_cell")))
    assert "the_last_cell" in page and "left out" in page


def test_many_tasks_at_all_their_bounds_make_a_page_under_2_mb():
    task, note, cells = everywhere("1<'\"\n" * 10_000)
    of = outline(*(replace(PROJECT, name=f"f{n}") for n in range(60)))
    tasks = [replace(task, name=each.name) for each in of.tasks]
    page = render(graded(*tasks, of=of, notes=(note,) * 1000), cells, of=of)
    assert len(page.encode()) < 2_000_000
    assert 'id="task-f59"' in page


def test_a_cache_forgets_when_it_is_full(monkeypatch):
    monkeypatch.setattr(bounds, "CACHE_CHARACTERS", 1000)
    calls = []
    cached = bounds.remembered(lambda source: calls.append(source) or source)
    for source in ("a", "a", "b" * 350, "a"):
        assert cached(source) == source
    assert calls == ["a", "b" * 350, "a"]
