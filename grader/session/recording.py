"""What happened while a submission's top level ran, and which failure led to which."""

import copy
from dataclasses import dataclass

from grader.model import Excerpt, Message, Note, Output, Place, Program, RanCell, Transcript
from grader.session import wording
from grader.worker.protocol import Moment, Outputs, Spot, TopLevelStep

_MOST_EXCERPT = 20_000


@dataclass(frozen=True)
class Failure:
    step: TopLevelStep
    message: Message
    spot: Spot | None = None  # Where it raised, if not at the statement's first line.
    missed: str = ""

    @property
    def note(self) -> Note:
        return Note(message=self.message, place=wording.place(self.spot or self.step.spot))


@dataclass(frozen=True)
class Version:
    """The last moment before a statement that may have spoilt an answer."""

    moment: Moment
    steps: int  # How many had run.


class Recording:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.steps: dict[str, TopLevelStep] = {}
        self.failures: dict[str, Failure] = {}
        self.notices: list[Note] = []
        self.outputs: dict[int, Outputs] = {}
        self.versions: dict[str, tuple[Version, ...]] = {}  # By the answer's name, in order.
        self.events = 0  # How many the worker has sent, and about how many bytes of them are kept.
        self.size = 0

    def copy(self) -> "Recording":
        """One that can go on from here without changing this one."""
        other = copy.copy(self)
        other.steps, other.failures = dict(self.steps), dict(self.failures)
        other.notices, other.outputs = list(self.notices), dict(self.outputs)
        other.versions = dict(self.versions)
        return other

    def until(self, version: Version) -> tuple["Recording", Place | None]:
        """What had happened by then, and the statement that came next."""
        other, keys = self.copy(), list(self.steps)
        other.steps = {key: self.steps[key] for key in keys[: version.steps]}
        later = set(keys[version.steps :])
        other.failures = {key: found for key, found in self.failures.items() if key not in later}
        following = self.steps[keys[version.steps]].spot if later else None
        return other, wording.place(following)

    def in_order(self) -> list[Failure]:
        return sorted(self.failures.values(), key=lambda failure: _order(failure.step))

    def _setting(self, name: str) -> list[TopLevelStep]:
        steps = {**self.steps, **{key: failure.step for key, failure in self.failures.items()}}
        return sorted((step for step in steps.values() if name in step.binds), key=_order)

    def cause(self, name: str) -> Note | None:
        found = None
        for _ in self.failures:
            steps = self._setting(name) or self._setting("*")
            steps = [step for step in steps if not found or _order(step) < _order(found.step)]
            failed = [self.failures[step.key] for step in steps if step.key in self.failures]
            # A later statement that worked makes an earlier failure harmless; but an import
            # that worked may still lack what a failure in the sibling would have defined.
            if not failed or (steps[-1].key not in self.failures and not failed[-1].step.spot.file):
                break
            found = next((f for f in failed if f.step.spot.file), failed[-1])
            if not (name := found.missed):
                break
        return found.note if found else None

    def places(self, name: str) -> tuple[tuple[Place, ...], Place | None]:
        """Each `def` of the name, and the last statement after them that may have rebound it."""
        steps = sorted(self._setting(name) + self._setting("*"), key=_order)
        steps = [step for step in steps if not step.spot.file and step.key not in self.failures]
        places = tuple(filter(None, (wording.place(s.spot) for s in steps if s.defines)))
        rebound = places and not steps[-1].defines
        return places, wording.place(steps[-1].spot) if rebound else None

    def excerpt(self, name: str) -> Excerpt | None:
        steps = self._setting(name)
        if not steps:
            return None
        step = steps[-1]
        if _imports(step):
            sources = (s for s in reversed(steps) if s.defines or (s.spot.file and not _imports(s)))
            step = next(sources, step)
        spot, cells = step.spot, self.program.cells
        if spot.file:
            source = self.program.files.get(spot.file, b"").decode(errors="replace")
        else:
            source = cells[(spot.cell or 1) - 1].source if (spot.cell or 1) <= len(cells) else ""
        lines = source.split("\n")[spot.line - 1 : step.end]
        place = Place(cell=spot.cell, line=spot.line, code=spot.code, file=spot.file)
        return Excerpt(place=place, source="\n".join(lines)[:_MOST_EXCERPT])

    def transcript(self) -> Transcript:
        return tuple(
            RanCell(
                kind=cell.kind,
                source=cell.source,
                pictures=cell.pictures,
                outputs=tuple(
                    Output(kind=printed.kind, text=printed.text, image=printed.image)
                    for printed in (self.outputs[number].outputs if number in self.outputs else ())
                ),
            )
            for number, cell in enumerate(self.program.cells, 1)
        )


def _order(step: TopLevelStep) -> tuple[bool, int, int]:
    """Siblings come first: they are imported before they are used."""
    return not step.spot.file, step.spot.cell or 0, step.spot.line


def _imports(step: TopLevelStep) -> bool:
    return step.spot.code.startswith("from ")
