"""Build an assignment, or take it from the cache."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from grader.kinds import kind_of
from grader.model import Assignment, Course, Key, Limits, Suite, Task, Trial
from grader.session.runner import Runner
from grader.suite import cache, opened, refusals
from grader.suite.bench import open_bench
from grader.suite.keys import make_keys
from grader.suite.software import software_for
from grader.suite.sources import Sources, load_spec, read_sources
from grader.suite.task_digests import data_digest, digest_of, task_digests


@dataclass(frozen=True, eq=False)
class Build:
    """Holds the course's secrets."""

    suite: Suite
    warnings: tuple[str, ...]
    sources: Sources
    # Each key's digest is its task's, followed by the software's.
    digests: dict[str, str]
    software: dict[str, str]
    opened: tuple[str, ...]  # The other files that the author's code read.


@dataclass(frozen=True)
class _Made:
    """What the cache holds."""

    keys: Mapping[str, Key]
    limits: Limits
    warnings: tuple[str, ...]
    digests: dict[str, str]
    opened: dict[str, str]


def ensure(course: Course, id: str, runner: Runner, *, force: bool = False) -> Build:
    """Raises AssignmentError, naming the file, the task and the cause, if it is unfit to grade."""
    sources = read_sources(course, id)
    assignment = load_spec(course, id, sources)
    software = software_for(file.text for file in sources.code)
    path = course.results(id) / "build.cache"
    stamp = digest_of([replace(sources, data={}), data_digest(sources), software])
    made: _Made | None = None if force else cache.load(path, stamp)
    if made is None or made.opened != opened.digests(course.root, made.opened):
        with opened.watching([sources.spec.name, sources.hidden.name], names := set[str]()):
            suite, warnings = _make(sources, load_spec(course, id, sources), runner)
        read = opened.digests(course.root, names)
        made = _Made(
            suite.keys,
            suite.assignment.limits,
            warnings,
            task_digests(sources, assignment.outline, read),
            read,
        )
        cache.save(path, stamp, made)
    with_software = {name: task + digest_of(software) for name, task in made.digests.items()}
    keys = {name: replace(key, digest=with_software[name]) for name, key in made.keys.items()}
    assignment = replace(assignment, limits=made.limits)
    suite = Suite(assignment, keys, sources.data, sources.reference)
    return Build(suite, made.warnings, sources, made.digests, software, tuple(made.opened))


def current_digests(course: Course, id: str, other_files: Iterable[str]) -> dict[str, str]:
    """The `digests` that a build would have now, given an earlier one's `opened`. It is quick."""
    sources = read_sources(course, id)
    outline = load_spec(course, id, sources).outline
    return task_digests(sources, outline, opened.digests(course.root, other_files))


def _make(
    sources: Sources, assignment: Assignment, runner: Runner
) -> tuple[Suite, tuple[str, ...]]:
    refusals.require_same_names(sources, assignment)
    with open_bench(sources, assignment, runner) as bench:
        keys = make_keys(bench)
        assignment = replace(assignment, limits=bench.reference.limits_for_students())
        suite = Suite(assignment, keys, sources.data, sources.reference)
        refusals.require_answers(sources.solution.name, suite)
        refusals.require_repeatable(bench, suite, runner)
        warnings = refusals.require_no_freedom(bench, suite) + refusals.warnings(bench, suite)
        refusals.require_mistakes_caught(bench, suite)
    refusals.require_full_marks(sources.solution.name, suite, runner)
    refusals.require_blank_zero(sources.spec.name, suite, runner)
    return suite, tuple(warnings)


def personalise(built: Build, student_id: str, runner: Runner) -> Suite:
    """The suite with one student's expected values. Digests stay those of the build."""
    suite = built.suite
    if not suite.assignment.personal:
        return suite
    with open_bench(built.sources, suite.assignment, runner, student_id) as bench:

        def own(task: Task, trials: tuple[Trial, ...]) -> tuple[Trial, ...]:
            # A scenario may read any of the student's data, whatever its task's kind.
            return tuple(
                bench.trial(task, trial.case, f"task {task.name}", like=trial.expected)
                if kind_of(task).personal or (trial.case.script and trial.expected.value)
                else trial
                for trial in trials
            )

        keys = {}
        for task in suite.assignment.tasks:
            key = suite.keys[task.name]
            groups = tuple(
                replace(group, trials=own(task, group.trials), practice=own(task, group.practice))
                for group in key.groups
            )
            keys[task.name] = replace(key, groups=groups)
    return replace(suite, keys=keys)
