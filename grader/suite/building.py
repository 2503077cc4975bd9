"""Build an assignment, or take it from the cache."""

from dataclasses import dataclass, replace

from grader.model import Assignment, Course, Key, Suite
from grader.session.runner import Runner
from grader.suite import cache, refusals
from grader.suite.bench import is_personal, open_bench
from grader.suite.keys import make_keys, single_group
from grader.suite.sources import Sources, load_spec, read_sources


@dataclass(frozen=True, eq=False)
class Build:
    """Holds the course's secrets."""

    suite: Suite
    warnings: tuple[str, ...]
    sources: Sources


def ensure(course: Course, id: str, runner: Runner, *, force: bool = False) -> Build:
    """Raises AssignmentError, naming the file, the task and the cause, if it is unfit to grade."""
    sources = read_sources(course, id)
    assignment = load_spec(course, id, sources.spec)
    path, stamp = course.results(id) / "build.cache", cache.stamp(sources)
    made = None if force else cache.load(path, stamp)
    if made is None:
        made = _make(sources, assignment, runner)
        cache.save(path, stamp, made)
    keys, warnings = made
    return Build(Suite(assignment, keys, sources.data, sources.solution.text), warnings, sources)


def _make(
    sources: Sources, assignment: Assignment, runner: Runner
) -> tuple[dict[str, Key], tuple[str, ...]]:
    refusals.require_same_names(sources, assignment)
    with open_bench(sources, assignment, runner) as bench:
        keys = make_keys(bench)
        suite = Suite(assignment, keys, sources.data, sources.solution.text)
        refusals.require_answers(sources.solution.name, suite)
        refusals.require_repeatable(bench, suite, runner)
        warnings = refusals.warnings(bench, suite)
    refusals.require_full_marks(sources.solution.name, suite, runner)
    refusals.require_blank_zero(sources.spec.name, suite, runner)
    return keys, tuple(warnings)


def personalise(built: Build, student_id: str, runner: Runner) -> Suite:
    """The suite with one student's expected values. Digests stay those of the build."""
    suite = built.suite
    tasks = [task for task in suite.assignment.tasks if is_personal(suite.assignment, task)]
    if not tasks:
        return suite
    with open_bench(built.sources, suite.assignment, runner, student_id) as bench:
        own = {
            task.name: replace(suite.keys[task.name], groups=(single_group(bench, task),))
            for task in tasks
        }
    return replace(suite, keys={**suite.keys, **own})
