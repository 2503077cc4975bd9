"""Take a task's key from an earlier build, when no edit has touched that task."""

from collections.abc import Sequence
from dataclasses import replace

from grader.model import Generator, Key, Script, Task, Trial
from grader.scenarios.observations import FAILED
from grader.suite import cases
from grader.suite.sources import Sources


def brought_up_to_date(
    key: Key, task: Task, generators: Sequence[Generator], sources: Sources
) -> Key | None:
    """`key` with its scenarios as they now stand, since an edit above them moves their lines.

    None if it has to be made again: a mistake is known by the line at which it fails.
    """
    played = {group.name for group in key.groups if group.trials[0].case.script}
    drawn = (
        cases.draw(task, generator, sources.hidden.name, sources.seed, "graded")[0]
        for generator in generators
        if generator.task == task.name and generator.name in played
    )
    scripts = {(s.file, s.name): s for case in (*task.examples, *drawn) if (s := case.script)}

    def now(script: Script) -> Script:
        return scripts[script.file, script.name]

    def renew(trial: Trial) -> Trial:
        if not trial.case.script:
            return trial
        script = now(trial.case.script)
        case = trial.case.with_script(function=script.function, source=script.source)
        return replace(trial, case=case)

    def renewed(trials: tuple[Trial, ...]) -> tuple[Trial, ...]:
        return tuple(map(renew, trials))

    for trial in (*key.examples, *(t for g in key.groups for t in (*g.trials, *g.practice))):
        script, answers = trial.case.script, (each.value for each in trial.mistakes.values())
        if script and now(script).source != script.source and any(FAILED in a for a in answers):
            return None
    groups = (
        replace(g, trials=renewed(g.trials), practice=renewed(g.practice)) for g in key.groups
    )
    return replace(key, examples=renewed(key.examples), groups=tuple(groups))
