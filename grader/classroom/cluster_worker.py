"""What a Dask worker does for `--cluster`. It needs no file of the machine that runs `grade`."""

import pickle
import tempfile
import threading
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from grader.classroom.job import run_job
from grader.confine import open_runner
from grader.model import GraderError, Result, Student, Transcript
from grader.program.records import Files
from grader.session.box import lay_out
from grader.session.runner import Runner
from grader.spec.pickling import pickled
from grader.suite import Build
from grader.suite.software import imported, pickling_software, versions_by_import

_CODE = (".py", ".ipynb")


@dataclass(frozen=True)
class Briefing:
    """All that a worker is told once for a run."""

    built: Build
    classmates: Collection[str]
    sandbox: bool
    secrets: Sequence[Path]  # Where a disk is shared, the worker has these too.
    libraries: dict[str, str]  # The sender's `versions_by_import`.

    def packed(self) -> bytes:
        """For `grade`, which reads the versions before it unpickles any of our objects."""
        return pickle.dumps((pickling_software(), pickled(self)))


@dataclass(frozen=True)
class _Run:
    built: Build
    classmates: Collection[str]
    runner: Runner
    unlike: dict[str, str]  # By import name: how this machine's library differs, in words.
    cleanup: ExitStack


_runs: dict[str, _Run] = {}
_lock = threading.Lock()


def grade(run_id: str, briefing: bytes, job: bytes) -> tuple[Result, Transcript]:
    """Grade one submission. `job` is the pickle of its files, students and earlier result."""
    with _lock:
        if run_id not in _runs:
            _runs[run_id] = _begin(briefing)
        run = _runs[run_id]
    order: tuple[Files, Sequence[Student], Result | None] = pickle.loads(job)
    files, students, earlier = order
    _require_same_libraries(run, files)
    return run_job(
        run.built, files, students, run.runner, classmates=run.classmates, earlier=earlier
    )


def forget(run_id: str) -> None:
    """Drop the run's secrets, its sandbox and its copy of the data."""
    with _lock:
        if run_id in _runs:
            _runs.pop(run_id).cleanup.close()


def _begin(packed: bytes) -> _Run:
    software, content = pickle.loads(packed)
    if software != (here := pickling_software()):
        raise GraderError(f"A worker has {here}, not {software}. Install the same everywhere.")
    briefing: Briefing = pickle.loads(content)
    ours = versions_by_import(file.text for file in briefing.built.sources.code)
    unlike = {
        name: f"{name} {ours[name]}, not {version}" if name in ours else f"no {name}"
        for name, version in briefing.libraries.items()
        if ours.get(name) != version
    }
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gabarito-data-"))
        built = _with_data_in(folder, briefing.built)
        runner = open_runner(sandbox=briefing.sandbox, secrets=briefing.secrets)
        stack.enter_context(runner)
        return _Run(built, briefing.classmates, runner, unlike, stack.pop_all())


def _with_data_in(folder: str, built: Build) -> Build:
    """Scenarios are played beside the assignment's data, which is on another machine."""
    suite = built.suite
    lay_out(folder, suite.data)
    tasks = tuple(replace(task, folder=Path(folder)) for task in suite.assignment.tasks)
    return replace(built, suite=replace(suite, assignment=replace(suite.assignment, tasks=tasks)))


def _require_same_libraries(run: _Run, files: Files) -> None:
    """Right code would lose points for a library that only this worker lacks."""
    if not run.unlike:
        return
    code = [file.text for file in run.built.sources.code]
    code += [f.content.decode("latin-1") for n, f in files.by_path.items() if n.endswith(_CODE)]
    if needed := sorted((imported(code) | {"numpy"}) & run.unlike.keys()):
        found = "; ".join(run.unlike[name] for name in needed)
        raise GraderError(f"A worker has {found}. Install the same everywhere.")
