"""What runs inside an LMS's container: `prepare` at image build, `run` for a submission."""

from dataclasses import replace
from pathlib import Path

from msgspec import json, structs

from grader import intake, lms
from grader.classroom.autograder_zip import AutograderConfig
from grader.classroom.job import run_job
from grader.confine import open_runner
from grader.explain.templating import plain
from grader.explain.text import note_lines
from grader.gradebook import OFF_TOPIC
from grader.kinds import kind_of
from grader.model import (
    Course,
    GraderError,
    Result,
    Status,
    Student,
    Unreadable,
    msg,
)
from grader.pages.feedback import Pages
from grader.program import reading
from grader.program.records import Files, SubmittedFile
from grader.session.runner import Runner
from grader.suite import Build, ensure, load_assignment


class Autograder:
    """`root` is the folder that the LMS sets up, such as /autograder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.course = Course(root / "source" / "course", root / "source" / "built")
        self.config = json.decode(
            (root / "source" / "config.json").read_bytes(), type=AutograderConfig
        )
        host = lms.named(self.config.lms).host()
        assert host
        self.host = host

    def prepare(self) -> None:
        """Build the suite, and fail the image now if students would fail through no fault."""
        with self._runner() as runner:
            built = self._build(runner)
            main = self.course.root / built.sources.solution.name
            contents = {main.name: main.read_bytes(), **built.sources.reference.files}
            solution = Files({path: SubmittedFile(content) for path, content in contents.items()})
            result, _ = run_job(built, solution, [Student(key="test")], runner)
        written = {t.name for t in built.suite.assignment.outline.tasks if kind_of(t).by_hand}
        failed = [t.name for t in result.tasks if t.points < t.max and t.name not in written]
        if result.status is not Status.GRADED or failed:
            raise GraderError(
                f"The reference fails here ({result.reason or ', '.join(failed)}). If it needs "
                "more memory, set `LIMITS = Limits(memory=...)` in the spec and export again."
            )

    def run(self) -> None:
        """Until the last step, the LMS is given no score: our failure is never a 0."""
        failure = msg("Grading failed for a reason that is not your doing. This is not a zero.")
        self.host.write_unscored(self.root, str(failure))
        with self._runner() as runner:
            outline = load_assignment(self.course, self.config.id).outline
            pages = Pages.of(self.course, outline, self.config.lang)
            self.host.write_unscored(self.root, pages.language(failure))
            result = self._grade(runner)
        if result.status is Status.ERROR:
            raise GraderError(str(result.reason))  # It may quote a secret, so only staff see it.
        if result.status is Status.UNREADABLE:
            said = [msg("Your submission could not be read. Put it right and hand it in again.")]
            said += filter(None, [result.reason])
            text = "\n".join(plain(each, pages.language) for each in said)
            self.host.write_unscored(self.root, text)
        else:
            notes = "\n".join(note_lines(result.notes, pages.language))
            self.host.write_scored(self.root, outline, result, notes, pages.task_text)

    def _grade(self, runner: Runner) -> Result:
        built = self._build(runner)
        students = self.host.submitters(self.root)
        limits = built.suite.assignment.limits
        try:
            files = reading.read(
                intake.submission_at(self.host.submission(self.root), limits), limits
            )
        except Unreadable as error:
            return Result(status=Status.UNREADABLE, reason=error.message)
        result, _ = run_job(built, files, students, runner)
        return Result(status=Status.UNREADABLE, reason=OFF_TOPIC) if result.off_topic else result

    def _runner(self) -> Runner:
        # With no Landlock, these modes are all that stands between student code and the secrets.
        private = [self.root, *self.root.iterdir()]
        for path in private:
            path.chmod(0o700)
        return open_runner(secrets=private)

    def _build(self, runner: Runner) -> Build:
        built = ensure(self.course, self.config.id, runner)
        limits = structs.replace(built.suite.assignment.limits, memory=self.config.memory)
        assignment = replace(built.suite.assignment, limits=limits)
        return replace(built, suite=replace(built.suite, assignment=assignment, sealed=True))
