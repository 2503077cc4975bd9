"""The starter notebook, the starter module and the guide, in the students' language."""

import json
import re
import textwrap
from pathlib import Path
from typing import Any

from grader.explain import environment
from grader.explain.templating import blaming
from grader.handout.examples import example
from grader.handout.requirements import Libraries, distributions_of
from grader.handout.students_half import IN_A_NOTEBOOK
from grader.i18n import Language
from grader.kinds import kind_of
from grader.model import Suite, Task, msg
from grader.program import written
from grader.selfcheck import handout as unpacked

_WIDTH = 96
# A line break inside a paragraph: not before a list item, a table's row or displayed maths.
_SOFT_BREAK = re.compile(r"(?<=[^\n])(?<!\$\$)\n(?![-*|] |\d+\. |\$\$|    ) *(?=\S)")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_SCRIPT_CHECK = 'if __name__ == "__main__":\n    from grader import check\n\n    check()'


class Starters:
    def __init__(
        self, suite: Suite, language: Language, templates: Path | None, libraries: Libraries
    ) -> None:
        self._suite, self._language, self._templates = suite, language, templates
        self._assignment = assignment = suite.assignment
        id = assignment.outline.id
        self.notebook_name, self.module_name = f"{id}.ipynb", f"{id}.py"
        self._environment = environment(templates, language)
        self._environment.filters.update(comment=_comment, quoted=_quoted)
        self._environment.globals.update(
            outline=assignment.outline,
            personal=assignment.personal,
            notebook=self.notebook_name,
            module=self.module_name,
            home=unpacked.home(id),
            install=unpacked.INSTALL,
            libraries=sorted(libraries),
            distributions=distributions_of(libraries),
            all_libraries=sorted({*libraries, *IN_A_NOTEBOOK}),
        )

    def render(self, name: str, **values: Any) -> str:
        with blaming(self._templates):
            return self._environment.get_template(f"handout/{name}").render(values).strip()

    def notebook(self) -> str:
        import nbformat
        from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

        def prose(text: str) -> Any:
            return new_markdown_cell(written.given(text))

        cells = [prose(self.render("intro.md")), new_code_cell(self.render("first-cell.txt"))]
        if self._assignment.setup:
            cells.append(new_code_cell(self._assignment.setup))
        for number, task in enumerate(self._assignment.tasks, 1):
            text = f"## {self._heading(number, task)}\n\n{self._statement(task)}"
            if kind_of(task).by_hand:
                cells += map(new_markdown_cell, written.question_cells(task.name, text))
            else:
                cells += [prose(text), new_code_cell(self._code(task))]
            cells.append(new_code_cell(f"check({_quoted(task.name)})"))
        closing = msg("Save the notebook, then run this. It also tries it from a clean start.")
        heading = self._language(msg("Before you hand in"))
        cells += [prose(f"## {heading}\n\n{self._language(closing)}"), new_code_cell("check()")]
        for number, cell in enumerate(cells, 1):
            cell.id = f"starter-{number}"  # nbformat's own are random.
        metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
        return str(nbformat.writes(new_notebook(cells=cells, metadata=metadata))) + "\n"

    def module(self) -> str:
        title, _, intro = self.render("intro.md").partition("\n")
        parts = [_comment(f"{title.lstrip('# ')}\n{intro}"), self._assignment.setup]
        for number, task in enumerate(self._assignment.tasks, 1):
            text = _comment(f"{self._heading(number, task)}\n\n{self._statement(task)}")
            is_written = kind_of(task).by_hand
            code = written.module_stub(task.name) if is_written else self._code(task)
            parts.append(f"{text}\n\n{code}")
        return "\n\n\n".join(filter(None, [*parts, _SCRIPT_CHECK])) + "\n"

    def _heading(self, number: int, task: Task) -> str:
        points = self._language.number(task.outline.points)
        worth = msg("1 point") if points == "1" else msg("{points} points", points=points)
        return f"{number}. `{task.name}` ({self._language(worth)})"

    def _statement(self, task: Task) -> str:
        instruction = kind_of(task).instruction(task)
        return self.render(
            "task.md",
            instruction=self._language(instruction) if instruction else "",
            task=task.outline,
            options=", ".join(f"`{_quoted(key)}`" for key in task.outline.items),
            examples=[example(task.name, trial) for trial in self._suite.keys[task.name].examples],
        )

    def _code(self, task: Task) -> str:
        return task.starter or _comment(self._language(msg("Draw the plot here.")))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _comment(text: str) -> str:
    """Markdown as a Python comment: prose is filled, and code is indented in place of fences."""
    lines: list[str] = []
    for index, part in enumerate(re.split(r"(?m)^```.*\n?", text)):
        if index % 2:
            lines += textwrap.indent(part, "    ").splitlines()
            continue
        for line in _SOFT_BREAK.sub(" ", part).splitlines():
            hanging = "  " if line.startswith(("- ", "* ")) else ""
            lines += textwrap.wrap(
                line, _WIDTH, subsequent_indent=hanging, break_long_words=False
            ) or [""]
    return "\n".join(f"# {line}".rstrip() for line in lines)
