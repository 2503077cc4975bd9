"""Build an assignment, or take it from the cache."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace

from grader.kinds import kind_of
from grader.model import Course, Key, Limits, Suite, Task, Trial
from grader.session.runner import Runner
from grader.suite import cache, opened, refusals
from grader.suite.definitions import keys_and_measurer
from grader.suite.measuring import Measurer, open_measurer
from grader.suite.reuse import brought_up_to_date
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
    """What the cache holds. The mappings are by the task's name."""

    version: str  # Of all the files, comments included.
    keys: Mapping[str, Key]
    limits: Limits
    warnings: Mapping[str, list[str]]
    digests: dict[str, str]
    opened: dict[str, str]  # A digest of each, by its name.


def ensure(course: Course, id: str, runner: Runner, *, force: bool = False) -> Build:
    """Build the tasks that an edit has touched since the last build or, with `force`, all.

    Raises AssignmentError, naming the file, the task and the cause, if it is unfit to grade.
    """
    sources = read_sources(course, id)
    assignment = load_spec(course, id, sources)
    software = software_for(file.text for file in sources.code)
    path = course.results(id) / "build.cache"
    stamp = digest_of([sources.seed, software])
    version = digest_of([replace(sources, data={}), data_digest(sources)])
    made: _Made | None = None if force else cache.load(path, stamp)
    if made and made.opened != opened.digests(course.root, made.opened):
        made = None
    if made is None or made.version != version:
        made = _make(course, id, sources, runner, version, made)
        cache.save(path, stamp, made)
    with_software = {name: task + digest_of(software) for name, task in made.digests.items()}
    keys = {name: replace(key, digest=with_software[name]) for name, key in made.keys.items()}
    assignment = replace(assignment, limits=made.limits)
    suite = Suite(assignment, keys, sources.data, sources.reference)
    warnings = tuple(text for name in keys for text in made.warnings[name])
    return Build(suite, warnings, sources, made.digests, software, tuple(made.opened))


def current_digests(course: Course, id: str, other_files: Iterable[str]) -> dict[str, str]:
    """The `digests` that a build would have now, given an earlier one's `opened`. It is quick."""
    sources = read_sources(course, id)
    outline = load_spec(course, id, sources).outline
    return task_digests(sources, outline, opened.digests(course.root, other_files))


def _make(
    course: Course, id: str, sources: Sources, runner: Runner, version: str, earlier: _Made | None
) -> _Made:
    with opened.watching([sources.spec.name, sources.hidden.name], names := set[str]()):
        assignment = load_spec(course, id, sources)
        refusals.require_same_names(sources, assignment)
        with ExitStack() as stack:
            measurer = stack.enter_context(open_measurer(sources, assignment, runner))
            read = opened.digests(course.root, names)
            keys = _untouched(measurer, earlier, task_digests(sources, assignment.outline, read))
            warnings = {name: earlier.warnings[name] for name in keys} if earlier else {}
            touched = [task for task in assignment.tasks if task.name not in keys]
            fresh, measurer = keys_and_measurer(measurer, touched, runner, stack)
            keys |= fresh
            keys = {task.name: keys[task.name] for task in assignment.tasks}
            assignment = replace(assignment, limits=measurer.reference.limits_for_students())
            suite = Suite(assignment, keys, sources.data, sources.reference)
            warnings |= _examine(measurer, suite, touched, runner)
        if touched:
            own = [task.name for task in touched]
            refusals.require_full_marks(sources.solution.name, suite, runner, own)
        refusals.require_blank_zero(sources.spec.name, suite, runner)
    read = opened.digests(course.root, names)
    digests = task_digests(sources, assignment.outline, read)
    return _Made(version, keys, assignment.limits, warnings, digests, read)


def _untouched(
    measurer: Measurer, earlier: _Made | None, digests: dict[str, str]
) -> dict[str, Key]:
    """`digests` know only the files that were opened so far.

    So if a generator opened another last time, they all differ, and no key is kept.
    """
    kept = {
        task.name: brought_up_to_date(
            earlier.keys[task.name], task, measurer.generators, measurer.sources
        )
        for task in measurer.assignment.tasks
        if earlier and earlier.digests.get(task.name) == digests[task.name]
    }
    return {name: key for name, key in kept.items() if key}


def _examine(
    measurer: Measurer, suite: Suite, tasks: list[Task], runner: Runner
) -> dict[str, list[str]]:
    """Refuse any of these tasks that is unfit. Returns the warnings about each."""

    def only(*chosen: Task) -> Suite:
        return replace(suite, assignment=replace(suite.assignment, tasks=chosen))

    refusals.require_answers(measurer.sources.solution.name, only(*tasks))
    refusals.require_repeatable(measurer, only(*tasks), runner)
    warnings = {
        task.name: refusals.require_no_freedom(measurer, only(task))
        + refusals.warnings(measurer, only(task))
        for task in tasks
    }
    refusals.require_mistakes_caught(measurer, only(*tasks))
    return warnings


def personalise(built: Build, student_id: str, runner: Runner) -> Suite:
    """The suite with one student's expected values. Digests stay those of the build."""
    suite = built.suite
    if not suite.assignment.personal:
        return suite
    with open_measurer(built.sources, suite.assignment, runner, student_id) as measurer:

        def own(task: Task, trials: tuple[Trial, ...]) -> tuple[Trial, ...]:
            # A scenario may read any of the student's data, whatever its task's kind.
            return tuple(
                measurer.trial(task, trial.case, f"task {task.name}", like=trial.expected)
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
            examples = key.examples if kind_of(task).personal else own(task, key.examples)
            keys[task.name] = replace(key, groups=groups, examples=examples)
    return replace(suite, keys=keys)
