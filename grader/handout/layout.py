"""What a starter holds, and in which order, before it is written as a notebook or a module."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from grader.handout.examples import example
from grader.i18n import Language
from grader.kinds import kind_of
from grader.model import Cell, Lesson, Picture, Suite, Task, msg


@dataclass(frozen=True)
class Text:
    """Markdown, in the students' language."""

    source: str
    pictures: tuple[Picture, ...] = ()
    question: str = ""  # The written task that it asks.
    in_code: bool = False  # That task is answered in the code below.


@dataclass(frozen=True)
class Code:
    source: str
    comment: str = ""  # To stand in place of a source that is empty.


@dataclass(frozen=True)
class Checks:
    """Calls of the self-check, which only a notebook has."""

    tasks: tuple[str, ...]


Part = Text | Code | Checks


def quoted(text: str) -> str:
    """As a Python string."""
    return json.dumps(text, ensure_ascii=False)


class Layout:
    """`render(name, **values)` fills in one of the handout's templates."""

    def __init__(self, suite: Suite, language: Language, render: Callable[..., str]) -> None:
        self._suite, self._language, self._render = suite, language, render
        self._tasks = {task.name: task for task in suite.assignment.tasks}

    def parts(self) -> list[Part]:
        """The first is the introduction."""
        assignment, intro = self._suite.assignment, Text(self._render("intro.md"))
        if not (lesson := assignment.lesson):
            setup = [Code(assignment.setup)] if assignment.setup else []
            return [intro, *setup, *self._from_spec([*self._tasks])]
        parts = self._from_lesson(lesson)
        first = parts[0] if parts else None
        if isinstance(first, Text) and first.source.startswith("# ") and not first.question:
            # The notebook has a title of its own.
            title, _, own = first.source.partition("\n")
            intro = Text(f"{title}\n{intro.source.partition(chr(10))[2]}")
            parts[:1] = [Text(own.strip("\n"), first.pictures)] if own.strip() else []
        unplaced = [name for name in self._tasks if name not in lesson.taught]
        return [intro, *parts, *self._from_spec(unplaced)]

    def _from_spec(self, names: list[str]) -> Iterator[Part]:
        for number, task in enumerate(self._tasks.values(), 1):
            if task.name not in names:
                continue
            text = f"## {number}. `{task.name}` ({self._worth(task)})\n\n{self._statement(task)}"
            if kind_of(task).by_hand:
                yield Text(text, question=task.name)
            else:
                yield Text(text)
                yield Code(task.starter, self._language(msg("Draw the plot here.")))
            yield Checks((task.name,))

    def _from_lesson(self, lesson: Lesson) -> list[Part]:
        parts: list[Part] = []
        answering = False  # All that follows a written question is its answer, up to the next text.
        for each in lesson.cells:
            cell, tasks = each.cell, [self._tasks[name] for name in each.tasks]
            if tasks:
                above = parts.pop() if parts and isinstance(parts[-1], Text) else Text("")
                assert isinstance(above, Text)
                parts.append(self._asking(above, tasks, cell, lesson))
            elif cell.kind == "markdown":
                parts.append(Text(self._language.text(cell.source), cell.pictures))
            elif answering:
                parts.append(Text("---"))
            parts += [Code(cell.source)] if cell.kind == "code" else []
            parts += [Checks(each.tasks)] if tasks else []
            answering = any(kind_of(task).by_hand for task in tasks)
        return parts

    def _asking(self, above: Text, tasks: list[Task], cell: Cell, lesson: Lesson) -> Text:
        """The text `above` the tasks, with what it leaves unsaid: points, options and examples."""
        texts, in_code = [above.source], cell.kind == "code"
        for task in tasks:
            told = task.outline.statement in lesson.taught[task.name].statement
            more = self._statement(
                task, told=told, instruct=not (in_code and kind_of(task).by_hand)
            )
            texts += [f"**`{task.name}`** ({self._worth(task)})", more]
        question = next((task.name for task in tasks if kind_of(task).by_hand), "")
        return Text("\n\n".join(filter(None, texts)), above.pictures, question, in_code)

    def _worth(self, task: Task) -> str:
        points = self._language.number(task.outline.points)
        worth = msg("1 point") if points == "1" else msg("{points} points", points=points)
        return self._language(worth)

    def _statement(self, task: Task, *, told: bool = False, instruct: bool = True) -> str:
        instruction = kind_of(task).instruction(task) if instruct else None
        # The visible tests of a `tested` task are cells of the notebook, or `check` shows them.
        examples = () if kind_of(task).in_place else self._suite.keys[task.name].examples
        return self._render(
            "task.md",
            instruction=self._language(instruction) if instruction else "",
            task=replace(task.outline, statement="") if told else task.outline,
            options=", ".join(f"`{quoted(key)}`" for key in task.outline.items),
            examples=[example(task.name, trial) for trial in examples],
        )
