"""Try many tests in one process, at the notebook's end, to spare a fork at each one's place.

Only a pass counts, and only if nothing below the test's place touches what it read. Any other
test is then played alone, at its place.
"""

import functools
import re
import symtable
import warnings
from collections.abc import Iterable

from grader.grading.trials import Attempt, attempt
from grader.kinds import kind_of
from grader.model import Program, Suite, Task, Trial
from grader.scenarios.playing import in_one_process
from grader.session.base import Session

# These steps tell of all the submission's names, or change them for the tests that follow.
_UNSHAREABLE = {"names", "bind", "unbind", "setattr", "delattr", "overwrite"}
# `a[0] = 1`, `a.b += 1`, `a.sort()` and `del a[0]`, which change `a` and do not bind it.
_CHANGED = re.compile(
    r"(?m)(?:^|[;:])[ \t]*(?:del +(\w+)|(\w+)(?:\.\w+.*|\[.*\] *[-+*/|&]*=(?!=)))"
    r"|\bglobal +(\w[\w, ]*)"
)


class Together:
    """Gives each trial's attempt. The public ones all run first, and then the hidden.

    >>> Together(session, program, tasks, suite).attempt(task, trial).passed
    True
    """

    def __init__(
        self, session: Session, program: Program, code_tasks: list[Task], suite: Suite
    ) -> None:
        self._session = session
        self._excerpt = functools.cache(session.excerpt)
        tasks = [task for task in code_tasks if kind_of(task).in_place]
        self._alone = tasks == code_tasks
        keys = [(task, suite.keys[task.name]) for task in tasks]
        public = [(task, trial) for task, key in keys for trial in key.examples]
        hidden = [(task, group.trials[0]) for task, key in keys for group in key.groups]
        # Students who resubmit could learn one test's input from whether the next one passes.
        self._waiting = [public] if suite.sealed else [public, hidden]
        if not program.notebook or not program.cells:  # A running notebook has only one state.
            self._waiting = []
        # If the notebook's own visible tests ran clean, the public batch will leave none to follow.
        failed = {note.place.cell for note in session.failures if note.place}
        tested = {place + 1 for place in session.tested_at.values()}
        self._promising = self._alone and failed.isdisjoint(tested)
        self._passed: dict[Trial, Attempt] = {}
        self._last_changed = {
            name: number
            for number, cell in enumerate(program.cells if tasks else (), 1)
            if cell.kind == "code"
            for found in _CHANGED.findall(cell.source)
            for name in re.findall(r"\w+", " ".join(found))
        }

    def attempt(self, task: Task, trial: Trial) -> Attempt:
        """As `trials.attempt` would make it."""
        if batch := next((batch for batch in self._waiting if (task, trial) in batch), None):
            with in_one_process(self._session, promising=self._promising):
                # Once all that may be shown has passed, the hidden tests may follow at once.
                if self._try(batch) and self._waiting and self._alone:
                    self._try(self._waiting[0])
        return self._passed.get(trial) or attempt(self._session, task, trial)

    def _try(self, batch: list[tuple[Task, Trial]]) -> bool:
        """Returns whether every one passed."""
        self._waiting.remove(batch)
        for task, trial in (each for each in batch if self._likely(*each)):
            made = attempt(self._session, task, trial)
            steps = made.outcome.value.trail.steps
            if made.costly or any(step.operation in _UNSHAREABLE for step in steps):
                return False
            read = {step.about for step in steps if step.operation == "lookup"}
            known = all(map(self._excerpt, read))  # Not so a file, read with `open`.
            if made.passed and made.outcome.credit == 1 and known and self._settled(task, read):
                self._passed[trial] = made
        return all(trial in self._passed for _, trial in batch)

    def _likely(self, task: Task, trial: Trial) -> bool:
        """Going by the names that the test read of the reference."""
        sites = trial.case.script.plain if trial.case.script else ()
        return self._settled(task, (site.partition(" ")[2] for site in sites))

    def _settled(self, task: Task, names: Iterable[str]) -> bool:
        """Whether these names, and all that their code mentions, were last set above the test."""
        place = self._session.tested_at.get(task.name)
        waiting, seen = set(names), set[str]()
        while place is not None and (waiting := waiting - seen):
            seen.add(name := waiting.pop())
            if code := self._excerpt(name):
                is_module = code.source.startswith("import ")  # `plt.show()` does not change it.
                changed = 0 if is_module else self._last_changed.get(name, 0)
                if code.place.file or max(code.place.cell or 0, changed) > place:
                    return False
                waiting.update(_globals_in(code.source))
        return True


@functools.lru_cache(maxsize=1024)
def _globals_in(source: str) -> frozenset[str]:
    """The global names that a statement uses; if it is not plain Python, all its words."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(source, "", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset(re.findall(r"\w+", source))
    for table in tables:
        tables += table.get_children()
    return frozenset(
        symbol.get_name()
        for table in tables
        for symbol in table.get_symbols()
        if symbol.is_global() or isinstance(table, symtable.Class)  # There, `a = a` reads one.
    )
