"""The starter notebook, the starter module and the guide, in the students' language."""

import re
import textwrap
from pathlib import Path
from typing import Any

from grader.explain import environment
from grader.explain.templating import blaming
from grader.handout.layout import Checks, Code, Layout, Part, Text, quoted
from grader.handout.requirements import Libraries, distributions_of
from grader.handout.students_half import IN_A_NOTEBOOK
from grader.i18n import Language
from grader.model import Suite, msg
from grader.program import pictures, written
from grader.selfcheck import handout as unpacked
from grader.suite.lesson.code import as_module

_WIDTH = 96
# A line break inside a paragraph: not before a list item, a table's row or displayed maths.
_SOFT_BREAK = re.compile(r"(?<=[^\n])(?<!\$\$)\n(?![-*|] |\d+\. |\$\$|    ) *(?=\S)")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_SCRIPT_CHECK = 'if __name__ == "__main__":\n    from grader import check\n\n    check()'


class Starters:
    def __init__(
        self, suite: Suite, language: Language, templates: Path | None, libraries: Libraries
    ) -> None:
        self._language, self._templates = language, templates
        assignment = suite.assignment
        id = assignment.outline.id
        self.notebook_name, self.module_name = f"{id}.ipynb", f"{id}.py"
        self._environment = environment(templates, language)
        self._environment.filters.update(comment=_comment, quoted=quoted)
        self._environment.globals.update(
            outline=assignment.outline,
            personal=assignment.personal,
            notebook=self.notebook_name,
            module=self.module_name,
            other_files=[*assignment.lesson.modules] if assignment.lesson else [],
            home=unpacked.home(id),
            install=unpacked.INSTALL,
            libraries=sorted(libraries),
            distributions=distributions_of(libraries),
            all_libraries=sorted({*libraries, *IN_A_NOTEBOOK}),
        )
        self._parts = Layout(suite, language, self.render).parts()

    def render(self, name: str, **values: Any) -> str:
        with blaming(self._templates):
            return self._environment.get_template(f"handout/{name}").render(values).strip()

    def notebook(self) -> str:
        import nbformat
        from nbformat.v4 import new_notebook

        intro, *parts = self._parts
        closing = msg("Save the notebook, then run this. It also tries it from a clean start.")
        heading = self._language(msg("Before you hand in"))
        parts = [intro, Code(self.render("first-cell.txt")), *parts]
        parts += [Text(f"## {heading}\n\n{self._language(closing)}"), Code("check()")]
        cells = [cell for part in parts for cell in _cells(part)]
        for number, cell in enumerate(cells, 1):
            cell.id = f"starter-{number}"  # nbformat's own are random.
        metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
        return str(nbformat.writes(new_notebook(cells=cells, metadata=metadata))) + "\n"

    def module(self) -> str:
        intro, *parts = self._parts
        assert isinstance(intro, Text)
        title, _, rest = intro.source.partition("\n")
        text = _comment(f"{title.lstrip('# ')}\n{rest}") + "\n\n\n"
        for part in parts:
            if isinstance(part, Text):
                text += _comment(part.source) + "\n\n"
                if part.question:
                    text += written.module_stub(part.question) + "\n\n\n"
            elif isinstance(part, Code):
                text += (as_module(part.source) or _comment(part.comment)) + "\n\n\n"
        return text + _SCRIPT_CHECK + "\n"


def _cells(part: Part) -> list[Any]:
    from nbformat.v4 import new_code_cell, new_markdown_cell

    if isinstance(part, Checks):
        return [new_code_cell("\n".join(f"check({quoted(name)})" for name in part.tasks))]
    if isinstance(part, Code):
        return [new_code_cell(part.source or _comment(part.comment))]
    source, attachments = pictures.saved(part.source, part.pictures)
    attached = {"attachments": attachments} if attachments else {}
    if not part.question:
        return [new_markdown_cell(written.given(source), **attached)]
    question, answer = written.question_cells(part.question, source)
    answering = [] if part.in_code else [new_markdown_cell(answer)]
    return [new_markdown_cell(question, **attached), *answering]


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
