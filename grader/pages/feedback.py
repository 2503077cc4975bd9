"""Write each student's feedback page, and tell when one on disk is still right."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader.explain.bounds import clip, printable
from grader.explain.summary import first_to_fix, remarks, standing, standings
from grader.explain.templating import blaming, builtin_templates, environment, plain
from grader.i18n import Language
from grader.model import (
    Course,
    Grade,
    GraderError,
    Mark,
    Outline,
    RanCell,
    Result,
    Status,
    Student,
    TaskResult,
    Transcript,
    Verdict,
    msg,
    page_name,
    write_whole,
)
from grader.model.engine import engine_version

if TYPE_CHECKING:
    from jinja2 import Environment

LARGEST_PAGE = 1_950_000
LONGEST_COMMENT = 2000
_PAGE = "feedback.html"


class Pages:
    """Make one for the whole class: what repeats between students is rendered once."""

    def __init__(self, outline: Outline, language: Language, templates: Path | None = None) -> None:
        self.outline = outline
        self.language = language
        self.templates = templates.resolve() if templates and templates.is_dir() else None

    @classmethod
    def of(cls, course: Course, outline: Outline, lang: str | None) -> Pages:
        folders = course.root, course.public(outline.id), course.secret(outline.id)
        return cls(outline, Language.load(lang, *folders), course.templates)

    def warm(self, samples: Iterable[Transcript] = ()) -> None:
        """Import, compile and typeset now what all pages share, and the cells of `samples`.

        A broken template shows here.
        """
        from grader.pages.notebook import notebook

        tasks = tuple(
            TaskResult(name=task.name, points=0, max=task.points, verdict=Verdict.BLANK)
            for task in self.outline.tasks
        )
        blank = Grade(
            student=Student(key="sample"),
            status=Status.GRADED,
            result=Result(status=Status.GRADED, tasks=tasks),
            points={task.name: 0 for task in tasks},
            raw=0,
            total=0,
            max=self.outline.points,
        )
        self.render(blank, (RanCell(kind="code", source="import numpy as np"),))
        for transcript in samples:
            notebook(transcript)

    def render(self, grade: Grade, transcript: Transcript) -> str:
        from grader.pages.notebook import PageBudget, notebook, written_answer

        tasks = standings(self.outline, grade)
        context = {
            "assignment": self.outline,
            "grade": grade,
            "remarks": remarks(grade, self.language),
            "tasks": tasks,
            "first": first_to_fix(tasks),
        }
        ran = transcript if tasks else ()
        # Each part has its own bound, but many tasks that all reach theirs can pass the page's.
        for shown, brief in ((ran, False), ((), False), ((), True)):
            shortened = brief or len(shown) < len(ran)
            budget = PageBudget()  # The answers' pictures come before the notebook's.
            written = (task.result for task in tasks if task.result.text and not brief)
            answers = {result.name: written_answer(result, shown, budget) for result in written}
            with blaming(self.templates):
                page = self._environment.get_template(_PAGE).render(
                    context,
                    answers=answers,
                    notebook=notebook(shown, budget),
                    brief=brief,
                    shortened=shortened,
                )
            if len(page) < LARGEST_PAGE // 4 or len(page.encode()) < LARGEST_PAGE:
                break
        if self.templates and "<html" not in page[:2000].lower():
            raise GraderError(
                f"{self.templates / _PAGE} does not make a whole page. "
                f'Begin it with {{% extends "builtin/{_PAGE}" %}}.'
            )
        return page

    def write(self, folder: Path, grade: Grade, transcript: Transcript) -> Path:
        path = folder / page_name(grade.student.key)
        write_whole(path, self._stamp(grade) + self.render(grade, transcript).encode())
        return path

    def fresh(self, folder: Path, grade: Grade) -> bool:
        """Whether the page was written from this grade, outline, language and templates."""
        stamp = self._stamp(grade)
        try:
            with (folder / page_name(grade.student.key)).open("rb", buffering=0) as page:
                return page.read(len(stamp)) == stamp
        except FileNotFoundError:
            return False

    def comment(self, grade: Grade) -> str:
        """A few lines of plain text to go beside the grade in an LMS."""
        language, number = self.language, self.language.number
        said = remarks(grade, language)
        if grade.total is not None:
            score = msg(
                "Score: {total} of {max}.", total=number(grade.total), max=number(grade.max)
            )
            said.insert(0, score)
        tasks = standings(self.outline, grade)
        if lost := [task.outline.name for task in tasks if task.state in ("part", "none")]:
            said.append(msg("Points were lost in: {tasks}.", tasks=", ".join(lost)))
        lines = [plain(message, language) for message in said]
        for name, mark in grade.marks.items():
            if words := " ".join((*mark.comments, mark.reason)).strip():
                lines.append(f"{name}: {printable(words)}")
        return clip("\n".join(lines), LONGEST_COMMENT)

    def task_text(self, result: TaskResult) -> str:
        from grader.explain.text import standing_text

        task = next(task for task in self.outline.tasks if task.name == result.name)
        points = None if result.verdict is Verdict.UNMARKED else result.points
        return standing_text(standing(task, result, points, Mark()), self.language)

    @cached_property
    def _environment(self) -> Environment:
        from grader.pages.pictures import illustrated

        env = environment(self.templates, self.language)
        env.filters["illustrated"] = illustrated
        return env

    @cached_property
    def _shared_digest(self) -> bytes:
        folders = filter(None, (builtin_templates(), self.templates))
        files = [
            (path.relative_to(folder).as_posix(), path.read_bytes())
            for folder in folders
            for path in sorted(folder.rglob("*"))
            if path.is_file() and path.suffix != ".pyc"
        ]
        shared = (engine_version(), self.language.locale, self.language.catalogues, files)
        return hashlib.sha256(msgspec.msgpack.encode(shared) + _canonical(self.outline)).digest()

    def _stamp(self, grade: Grade) -> bytes:
        digest = hashlib.sha256(self._shared_digest + _canonical(grade)).hexdigest()[:32]
        return f"<!-- {digest} -->\n".encode()


def _canonical(record: Grade | Outline) -> bytes:
    """The same bytes before and after a stay in the gradebook, where 3 points become 3.0."""
    typed = msgspec.msgpack.decode(msgspec.msgpack.encode(record), type=type(record))
    return msgspec.msgpack.encode(typed, order="deterministic")
