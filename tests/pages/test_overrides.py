import re

import pytest
from pages.made import Read, graded, outcome, outline, render

from grader.explain import builtin_templates
from grader.i18n import Language
from grader.model import GraderError, RanCell
from grader.pages.feedback import Pages

EXTENDS = '{% extends "builtin/feedback.html" %}\n'
CELLS = (RanCell(kind="code", source="x = 1"),)


def page_with(tmp_path, source, name="feedback.html", encoding="utf-8"):
    (tmp_path / name).write_text(source, encoding)
    return render(graded(outcome()), CELLS, templates=tmp_path)


def test_each_block_can_be_extended_without_copying_the_page(tmp_path):
    blocks = """title head header score remarks first tasks task statement diagnosis answer
        marker counterexample code groups notes notebook cell footer"""
    plain = Read(render(graded(outcome()), CELLS)).text
    extended = "{% block NAME %}@NAME@{{ super() }}{% endblock %}"
    source = "".join(extended.replace("NAME", block) for block in blocks.split())
    page = Read(page_with(tmp_path, EXTENDS + source)).text
    assert re.findall(r"@(\w+)@", page) == blocks.split()
    assert re.sub(r"@\w+@", "", page).split() == plain.split()


def test_a_block_inside_a_task_sees_the_task_and_the_shared_parts(tmp_path):
    block = (
        "{% block code %}Ask about {{ task.outline.name }}{{ parts.sign('full') }}{% endblock %}"
    )
    assert "Ask about project✓" in Read(page_with(tmp_path, EXTENDS + block)).text


def test_a_shared_file_can_be_extended_and_may_have_a_bom(tmp_path):
    source = '{% include "builtin/base.css" %} h1 { color: teal }'
    page = page_with(tmp_path, source, "base.css", "utf-8-sig")
    assert "color: teal" in page and "--ink:" in page and "\ufeff" not in page


def test_the_built_in_templates_can_be_the_courses_own():
    grade = graded(outcome())
    assert render(grade, templates=builtin_templates()) == render(grade)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (EXTENDS + "{% block footer %}", r"feedback\.html fails at line 2"),
        (EXTENDS + "{% block footer %}{{ nobody }}{% endblock %}", "line 2: .*'nobody' is undef"),
        (EXTENDS + "{% block code %}{{ 1 / 0 }}{% endblock %}", "line 2: ZeroDivisionError"),
        ('{% extends "nowhere.html" %}', "line 1: .*nowhere.html"),
        ('{% extends "feedback.html" %}', "extends itself"),
        ("{% block footer %}Bye{% endblock %}", "Begin it with"),
        (EXTENDS + "é", "UTF-8"),
    ],
)
def test_a_broken_template_is_one_message_before_any_page(tmp_path, source, message):
    (tmp_path / "feedback.html").write_text(source, "cp1252")
    with pytest.raises(GraderError, match=message):
        Pages(outline(), Language(), tmp_path).warm()
