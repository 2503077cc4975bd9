"""Where what a kernel ran differs from what its notebook would run from a clean start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from grader.model import Message, Note, Place, msg
from grader.selfcheck.parsing import ParsedStatement, statements_of

Need = tuple[str, int, int]
"""A name, and the moment at which it is read: in the kernel, and in another timeline."""


@dataclass(frozen=True)
class Run:
    """One execution of a cell."""

    source: str
    current: bool = True  # False once its cell has been deleted, or run with other code.
    saved_since: bool = False  # The notebook's file was written after it.
    drew: bool = False  # It made a figure.


@dataclass
class Drift:
    warnings: list[Note] = field(default_factory=list)
    unsaved: bool = False  # The file holds an earlier version of the answer.


class Timeline:
    """Statements in the order in which they ran, or would run; each with a tag of the caller's."""

    def __init__(self, cells: Iterable[tuple[int, Sequence[ParsedStatement]]]) -> None:
        self.statements = [
            (tag, statement) for tag, statements in cells for statement in statements
        ]
        self._binders: dict[str, list[int]] = {}
        self.cells: dict[int, list[int]] = {}  # Where each tag's statements are.
        for index, (tag, statement) in enumerate(self.statements):
            self.cells.setdefault(tag, []).append(index)
            for name in statement.binds:
                self._binders.setdefault(name, []).append(index)

    def last(self, name: str, before: int) -> int | None:
        return next((i for i in reversed(self._binders.get(name, ())) if i < before), None)

    def keys_at(self, indices: Iterable[int]) -> list[str]:
        return [self.statements[index][1].key for index in indices]

    def keys(self, name: str, start: int = 0) -> set[str]:
        return {self.statements[i][1].key for i in self._binders.get(name, ()) if i >= start}


class History:
    """What a kernel ran, beside the saved notebook's code cells by number, if it was found."""

    def __init__(
        self, runs: Sequence[Run], saved: dict[int, str] | None, starters: Iterable[str]
    ) -> None:
        self._runs = runs
        cells = list(enumerate(statements_of(run.source) for run in runs))
        # A cell with a syntax error runs not at all.
        self._ran = Timeline(cell for cell in cells if not any(one.broken for one in cell[1]))
        self._blank = {one.key for starter in starters for one in statements_of(starter)}
        self._saved = None
        if saved is not None:
            self._saved = Timeline((number, statements_of(code)) for number, code in saved.items())
        kept = {one.key for index, cell in cells if runs[index].current for one in cell}
        self._open = Timeline((0, [one for one in cell if one.key in kept]) for _, cell in cells)

    def drift(self, task: str) -> Drift:
        """Follow all that `task` needs: in the saved file, then in the cells as they last ran."""
        found = Drift()
        for timeline in filter(None, (self._saved, self._open)):
            if not found.warnings:
                at_the_end = task, len(self._ran.statements), len(timeline.statements)
                self._follow(task, [at_the_end], timeline, found)
        return found

    def plot_drift(self, task: str) -> Drift:
        """A plot has no name to follow, so each cell that drew is sought in the saved file."""
        found, saved = Drift(), self._saved
        for index, run in enumerate(self._runs):
            ran = self._ran.cells.get(index)
            if not (saved and ran and run.drew and run.current) or found.warnings:
                continue
            keys = self._ran.keys_at(ran)
            twins = [cell for cell in saved.cells.values() if saved.keys_at(cell) == keys]
            if twins:
                needs = [
                    (name, now, then)
                    for now, then in zip(ran, twins[-1], strict=True)
                    for name in sorted(self._ran.statements[now][1].reads)
                ]
                self._follow(task, needs, saved, found)
            elif run.saved_since:
                found.warnings.append(Note(message=_other_plot(task)))
            else:
                found.unsaved = True
        return found

    def _follow(self, task: str, needs: list[Need], timeline: Timeline, found: Drift) -> None:
        seen = set(needs)
        while needs:
            name, now, then = needs.pop()
            ran, would = self._ran.last(name, now), timeline.last(name, then)
            live = None if ran is None else self._ran.statements[ran][1]
            if ran is None or live is None:
                if name == task and would is not None:
                    self._never_ran(name, timeline, would, found)
            elif would is None or timeline.statements[would][1].key != live.key:
                self._differs(task, name, ran, timeline, then, found)
            else:
                more = {(other, ran, would) for other in live.reads}
                more |= {(other, now, then) for other in live.defers}
                needs += sorted(more - seen)
                seen |= more

    def _never_ran(self, name: str, timeline: Timeline, index: int, found: Drift) -> None:
        statement = timeline.statements[index][1]
        if statement.broken:
            _warn(found, _cannot_run(name), timeline, index)
        elif statement.key not in self._blank:
            message = msg("The cell that defines `{name}` has not run here. Run it.", name=name)
            _warn(found, message, timeline, index)

    def _differs(
        self, task: str, name: str, ran: int, timeline: Timeline, then: int, found: Drift
    ) -> None:
        run, live = self._ran.statements[ran]
        would = timeline.last(name, then)
        on_disk, still_there = timeline is self._saved, live.key in timeline.keys(name)
        behind = on_disk and not still_there and not self._runs[run].saved_since
        if would is None:
            later = timeline.last(name, len(timeline.statements))
            if still_there:
                message = msg(
                    "`{task}` needs `{name}` before the notebook defines it. It works here only"
                    " because the cells ran out of order: move the definition up.",
                    task=task,
                    name=name,
                )
            elif later is not None:
                message = _other_version(task, name)
            elif name == task and behind:
                found.unsaved = True
                return
            elif any(statement.may_bind(name) for _, statement in timeline.statements):
                return
            else:
                message = msg(
                    "No cell defines `{name}` any more, so `{task}` would fail from a clean start."
                    " Put the definition back or, if it is still there, run it and save.",
                    task=task,
                    name=name,
                )
            _warn(found, message, timeline, later)
            return
        key = timeline.statements[would][1].key
        broken = timeline.statements[would][1].broken
        if broken and not behind:
            _warn(found, _cannot_run(name), timeline, would)
        elif not broken and key not in self._blank and key not in self._ran.keys(name):
            message = msg(
                "This version of `{name}` has not run here, so another one was checked. Run its"
                " cell or, if you have changed it since, save the notebook.",
                name=name,
            )
            _warn(found, message, timeline, would)
        elif behind and key not in self._ran.keys(name, ran):
            found.unsaved = True
        else:
            _warn(found, _other_version(task, name), timeline, would)


def _cannot_run(name: str) -> Message:
    return msg(
        "This definition of `{name}` has a syntax error, so it could not be checked."
        " Correct it, run its cell and save.",
        name=name,
    )


def _other_plot(task: str) -> Message:
    return msg(
        "A cell that drew a plot has been changed or deleted since it ran, so `{task}` may be "
        "graded on another plot than the one you see. Run that cell again, and look at its plot.",
        task=task,
    )


def _other_version(task: str, name: str) -> Message:
    return msg(
        "From a clean start, `{task}` would get another version of `{name}` than it got here."
        " Keep one definition, then restart and run all the cells.",
        task=task,
        name=name,
    )


def _warn(found: Drift, message: Message, timeline: Timeline, index: int | None) -> None:
    cell, statement = (0, None) if index is None else timeline.statements[index]
    place = (
        Place(cell=cell, line=statement.line, code=statement.code) if cell and statement else None
    )
    found.warnings.append(Note(message=message, place=place))
