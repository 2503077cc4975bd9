"""An assignment as its author wrote it, and the suite that a build makes of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.model.landmarks import Landmark
from grader.model.lesson import Lesson
from grader.model.submission import Picture, Program
from grader.model.verdicts import Check, Expected

MIB = 1 << 20


class Limits(Struct, frozen=True, kw_only=True):
    """What a submission may use, in seconds and bytes. A spec sets them as `LIMITS`.

    Args:
        call_cpu: For one call, or for all the steps of one scenario.
        reference_factor: A call may also take this many times the reference's CPU.
        statement_cpu: For one top-level statement.
        submission_cpu: For a whole submission.
        wall_factor: Time on the clock, as a multiple of each CPU limit.
        memory: Beyond the preloaded libraries.
        scratch: Files written.
        processes: How many may run at once.
        cell_output: What is kept of one cell's output.
        value: One returned value.
        submission: One submission, unpacked.
        archive: One download, unpacked.
        archive_entries: How many files one download may hold.

    Example:
        LIMITS = Limits(call_cpu=10, memory=4 << 30)
    """

    call_cpu: float = 2
    reference_factor: float = 50
    statement_cpu: float = 20
    submission_cpu: float = 120
    wall_factor: float = 3
    memory: int = 2048 * MIB
    scratch: int = 256 * MIB
    processes: int = 64
    cell_output: int = 64 << 10
    value: int = 64 * MIB
    submission: int = 100 * MIB
    archive: int = 20 << 30
    archive_entries: int = 200_000


class TaskOutline(Struct, frozen=True, kw_only=True):
    """The public face of a task, as plain data."""

    name: str
    kind: str  # The name of one of `grader.kinds`.
    points: float
    statement: str  # Markdown with maths.
    parameters: tuple[str, ...] = ()
    items: dict[str, str] = {}  # True/false items or options, by key.
    forbid: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    pictures: tuple[Picture, ...] = ()  # Of a statement that comes from a notebook.
    landmark: Landmark | None = None
    starter: str = ""  # Code for the student to fill in: the stub, or `name = ...`.


class Outline(Struct, frozen=True, kw_only=True):
    """The public face of an assignment: all that pages and exports need to know of it."""

    id: str
    title: str
    intro: str = ""
    tasks: tuple[TaskOutline, ...] = ()

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    def needs(self, name: str) -> list[str]:
        """The tasks that this one uses, directly or through others."""
        uses = {task.name: task.uses for task in self.tasks}
        found = list(uses[name])
        for other in found:
            found += [further for further in uses[other] if further not in found]
        return found


@dataclass(frozen=True, eq=False)
class Script:
    """A function marked `@scenario`, with all that one run of it needs."""

    name: str
    function: bytes  # Its pickle.
    file: str
    source: str  # Of that file.
    literals: frozenset[str]  # Its string constants, which hold nothing of any run.
    public: bool
    reads: tuple[str, ...] = ()  # Each NAME of its `student.NAME`s.
    seed: int = 0  # Of its `rng`.
    plain: frozenset[str] = frozenset()  # The steps at which the reference gave nothing but data.
    mistake: bytes = b""  # The pickle of a `@mistake`, to put in the answer's place first.
    weight: float = 0  # Of a public one, where those carry points.


@dataclass(frozen=True, eq=False)
class Case:
    """One question for a submission: a call's arguments, a scenario, or (empty) a value."""

    label: str
    arguments: dict[str, Any]  # In the stub's order once loaded.
    script: Script | None = None

    def with_script(self, **changes: Any) -> "Case":
        assert self.script
        return replace(self, script=replace(self.script, **changes))


@dataclass(frozen=True, eq=False)
class Task:
    outline: TaskOutline
    check: Check  # Unused for a written answer.
    examples: tuple[Case, ...] = ()
    # Where the spec was loaded, which is beside the assignment's data. Scenarios are played there.
    folder: Path = field(default_factory=Path.cwd)
    picture: Callable[..., Any] | None = None  # Draws a wrong answer to a public case.
    # The exceptions, by name, that round-off may or may not cause in a method unfit for a case.
    round_off_errors: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.outline.name

    @property
    def starter(self) -> str:
        return self.outline.starter


@dataclass(frozen=True, eq=False)
class Assignment:
    """A loaded `spec.py`."""

    outline: Outline
    tasks: tuple[Task, ...]
    setup: str = ""  # SETUP, and any of a lesson's code that rests on no solution.
    limits: Limits = Limits()
    personal: bool = False  # SETUP calls `student_seed`, so variables differ by student.
    literals: frozenset[str] = frozenset()  # The spec's string constants: public, so safe.
    lesson: Lesson | None = None  # Where the reference is a notebook.

    @property
    def starter_code(self) -> list[str]:
        """The code that every student is given, cell by cell."""
        if self.lesson:
            return self.lesson.code
        return [self.setup, *(task.starter for task in self.tasks)]

    @property
    def starter(self) -> Program:
        """The blank starter as a submission. A lesson's cells are numbered as in `Lesson.cells`."""
        if not self.lesson:
            return Program.module("\n\n".join(self.starter_code), "starter.py")
        cells = tuple(each.cell for each in self.lesson.cells)
        files = {path: text.encode() for path, text in self.lesson.modules.items()}
        return Program(filename="starter.ipynb", notebook=True, cells=cells, files=files)


@dataclass(frozen=True)
class Generator:
    """One hidden group: a function marked `@hidden`, or what yields a `@scenario` as a case."""

    task: str
    name: str
    description: str
    weight: float
    cases: Callable[[Any], Iterable[Case]]


@dataclass(frozen=True)
class Mistake:
    """A function marked `@mistake`. For a variable, its parameters name reference variables."""

    task: str
    name: str
    hint: str
    function: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Trial:
    """A case with all that is needed to judge it."""

    case: Case
    expected: Expected
    cpu: float = 0  # The reference's seconds.
    mistakes: Mapping[str, Expected] = field(default_factory=dict)  # Their answers, by name.
    raises: Mapping[str, str] = field(default_factory=dict)  # Those that meet a round-off error.


@dataclass(frozen=True, eq=False)
class Group:
    """Graded together, all or nothing. A variable, question or plot is one group of one trial."""

    name: str
    description: str
    points: float
    trials: tuple[Trial, ...]
    practice: tuple[Trial, ...] = ()  # Never graded, never equal to a graded one; smallest first.


@dataclass(frozen=True, eq=False)
class Key:
    """One task's answer key. With no groups, the examples carry the points."""

    digest: str = ""  # Changes when, and only when, the task might be graded differently.
    examples: tuple[Trial, ...] = ()
    groups: tuple[Group, ...] = ()
    hints: Mapping[str, str] = field(default_factory=dict)  # By the mistake's name.
    by_scenarios: bool = False  # Scenarios grade it, so its value is never compared as a whole.

    @property
    def reads(self) -> list[str]:
        """The names that its scenarios look up in a submission."""
        trials = (*self.examples, *(trial for group in self.groups for trial in group.trials))
        return sorted({name for t in trials if t.case.script for name in t.case.script.reads})


@dataclass(frozen=True, eq=False)
class Suite:
    """All that grading needs. A student's suite has examples only, and no reference."""

    assignment: Assignment
    keys: Mapping[str, Key]  # One for every task.
    data: Mapping[str, bytes] = field(default_factory=dict)  # By path in the working folder.
    reference: Program | None = None  # For errors carried forward.
    sealed: bool = False  # Students resubmit, so of a hidden group they learn only pass or fail.
    given: frozenset[str] = frozenset()  # Code cells that the handout begins with, beside SETUP.
