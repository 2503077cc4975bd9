"""Where what a kernel ran differs from what its notebook would run from a clean start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from grader.model import Message, Note, Place, msg
from grader.selfcheck.steps import Step, steps_of


@dataclass(frozen=True)
class Run:
    """One execution of a cell."""

    source: str
    current: bool = True  # False once its cell has been deleted, or run with other code.
    saved_since: bool = False  # The notebook's file was written after it.


@dataclass
class Drift:
    warnings: list[Note] = field(default_factory=list)
    unsaved: bool = False  # The file holds an earlier version of the answer.


class Script:
    """Statements in the order in which they ran, or would run; each with a tag of the caller's."""

    def __init__(self, cells: Iterable[tuple[int, Sequence[Step]]]) -> None:
        self.steps = [(tag, step) for tag, steps in cells for step in steps]
        self._binders: dict[str, list[int]] = {}
        for index, (_, step) in enumerate(self.steps):
            for name in step.binds:
                self._binders.setdefault(name, []).append(index)

    def last(self, name: str, before: int) -> int | None:
        return next((i for i in reversed(self._binders.get(name, ())) if i < before), None)

    def keys(self, name: str, start: int = 0) -> set[str]:
        return {self.steps[i][1].key for i in self._binders.get(name, ()) if i >= start}


class History:
    """What a kernel ran, beside the saved notebook's code cells by number, if it was found."""

    def __init__(
        self, runs: Sequence[Run], saved: dict[int, str] | None, starters: Iterable[str]
    ) -> None:
        self._runs = runs
        cells = list(enumerate(steps_of(run.source) for run in runs))
        # A cell with a syntax error runs not at all.
        self._ran = Script(cell for cell in cells if not any(step.broken for step in cell[1]))
        self._blank = {step.key for starter in starters for step in steps_of(starter)}
        self._saved = None
        if saved is not None:
            self._saved = Script((number, steps_of(source)) for number, source in saved.items())
        kept = {step.key for index, steps in cells if runs[index].current for step in steps}
        self._open = Script((0, [step for step in steps if step.key in kept]) for _, steps in cells)

    def drift(self, task: str) -> Drift:
        """Follow all that `task` needs: in the saved file, then in the cells as they last ran."""
        found = Drift()
        for script in filter(None, (self._saved, self._open)):
            if not found.warnings:
                self._follow(task, script, found)
        return found

    def _follow(self, task: str, script: Script, found: Drift) -> None:
        # Each need is a name, and the moment at which it is read: in the kernel, and in `script`.
        needs = [(task, len(self._ran.steps), len(script.steps))]
        seen = set(needs)
        while needs:
            name, now, then = needs.pop()
            ran, would = self._ran.last(name, now), script.last(name, then)
            live = None if ran is None else self._ran.steps[ran][1]
            if ran is None or live is None:
                if name == task and would is not None:
                    self._never_ran(name, script, would, found)
            elif would is None or script.steps[would][1].key != live.key:
                self._differs(task, name, ran, script, then, found)
            else:
                more = {(other, ran, would) for other in live.reads}
                more |= {(other, now, then) for other in live.defers}
                needs += sorted(more - seen)
                seen |= more

    def _never_ran(self, name: str, script: Script, index: int, found: Drift) -> None:
        step = script.steps[index][1]
        if step.broken:
            _warn(found, _cannot_run(name), script, index)
        elif step.key not in self._blank:
            message = msg("The cell that defines `{name}` has not run here. Run it.", name=name)
            _warn(found, message, script, index)

    def _differs(
        self, task: str, name: str, ran: int, script: Script, then: int, found: Drift
    ) -> None:
        run, live = self._ran.steps[ran]
        would = script.last(name, then)
        on_disk, still_there = script is self._saved, live.key in script.keys(name)
        behind = on_disk and not still_there and not self._runs[run].saved_since
        if would is None:
            later = script.last(name, len(script.steps))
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
            elif any(step.may_bind(name) for _, step in script.steps):
                return
            else:
                message = msg(
                    "No cell defines `{name}` any more, so `{task}` would fail from a clean start."
                    " Put the definition back or, if it is still there, run it and save.",
                    task=task,
                    name=name,
                )
            _warn(found, message, script, later)
            return
        key = script.steps[would][1].key
        broken = script.steps[would][1].broken
        if broken and not behind:
            _warn(found, _cannot_run(name), script, would)
        elif not broken and key not in self._blank and key not in self._ran.keys(name):
            message = msg(
                "This version of `{name}` has not run here, so another one was checked. Run its"
                " cell or, if you have changed it since, save the notebook.",
                name=name,
            )
            _warn(found, message, script, would)
        elif behind and key not in self._ran.keys(name, ran):
            found.unsaved = True
        else:
            _warn(found, _other_version(task, name), script, would)


def _cannot_run(name: str) -> Message:
    return msg(
        "This definition of `{name}` has a syntax error, so it could not be checked."
        " Correct it, run its cell and save.",
        name=name,
    )


def _other_version(task: str, name: str) -> Message:
    return msg(
        "From a clean start, `{task}` would get another version of `{name}` than it got here."
        " Keep one definition, then restart and run all the cells.",
        task=task,
        name=name,
    )


def _warn(found: Drift, message: Message, script: Script, index: int | None) -> None:
    cell, step = (0, None) if index is None else script.steps[index]
    place = Place(cell=cell, line=step.line, code=step.code) if cell and step else None
    found.warnings.append(Note(message=message, place=place))
