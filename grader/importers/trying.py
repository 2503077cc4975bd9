"""Try each imported test on the master and on the blank starter, to find those that are unfit."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.grading.preparing import placed
from grader.grading.trials import ask
from grader.importers.master import Master, MasterCell, Test
from grader.model import AssignmentError, Case, Course, Note, Program, Task, Verdict
from grader.scenarios.observations import Observations
from grader.session.base import Session
from grader.session.remote import RemoteSession
from grader.session.runner import Runner
from grader.spec.surroundings import workplace
from grader.suite.measuring import load_hidden
from grader.suite.sources import load_spec, read_sources

_LONGEST_REASON = 240


def find_faults(
    course: Course,
    id: str,
    runner: Runner,
    master: Master,
    cells: list[MasterCell],
    tests: dict[str, list[Test]],
) -> None:
    """Set the `fault` of each unfit test, and `may_fail` on each of the master's cells that fails.

    Args:
        course: Holds the assignment `id`, as it was written with every test in it.
        cells: Those of its reference.
        tests: What each of its scenarios runs, by the scenario's name.
    """
    import numpy as np

    sources = read_sources(course, id)
    assignment = load_spec(course, id, sources)
    with workplace(sources.data):
        generators, _ = load_hidden(sources, assignment)
    rng = np.random.default_rng(0)
    scenarios = [(task, case) for task in assignment.tasks for case in task.examples]
    tasks = {task.name: task for task in assignment.tasks}
    for each in generators:
        cases = each.cases(rng)
        scenarios += [(tasks[each.task], case.with_script(weight=each.weight)) for case in cases]
    limits = assignment.limits
    limits = replace(limits, statement_cpu=limits.submission_cpu)

    def started(program: Program) -> RemoteSession:
        return runner.start(placed(program, assignment.outline), sources.data, limits)

    def untried() -> Iterator[tuple[Task, Case, list[Test]]]:
        for task, case in scenarios:
            assert case.script
            if not any(test.fault for test in tests[case.script.name]):
                yield task, case, tests[case.script.name]

    with started(sources.reference) as session:
        _note_failures(session.failures, master, cells)
        for task, case, its_tests in untried():
            credit, reason = _played(session, task, case)
            for test in its_tests if credit < 1 else ():
                test.fault = f"the master's own answer fails it here. {reason}"
    with started(assignment.starter) as session:
        for task, case, its_tests in untried():
            if case.script and case.script.weight and _played(session, task, case)[0]:
                for test in its_tests:
                    test.fault = "the blank starter passes it."


def _played(session: Session, task: Task, case: Case) -> tuple[float, str]:
    """The share of the scenario's points that it earns, and why not all."""
    try:
        outcome = ask(session, task, case, session.limits.statement_cpu)
    except AssignmentError as error:
        return 0, _brief(str(error).split(": ", 2)[-1])
    seen = outcome.value
    assert isinstance(seen, Observations)
    if outcome.verdict is Verdict.BLANK:
        return 0, "A name that it reads has no solution in the master."
    if outcome.verdict or seen.failure:
        return 0, _brief(str(outcome.message or outcome.verdict or seen.failure))
    return outcome.credit, f"Its last line gives {outcome.credit:.0%} of the points."


def _note_failures(failures: list[Note], master: Master, cells: list[MasterCell]) -> None:
    for failure in failures:
        if not (failure.place and failure.place.cell):
            continue
        number = cells[failure.place.cell - 1].number
        for cell in master.cells:
            if cell.number == number and cell.is_code and not cell.may_fail:
                cell.may_fail = True
                if not cell.test:
                    remark = f"it fails here, and was kept. {_brief(str(failure.message))}"
                    master.remarks.append((number, remark))


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + " […]"
