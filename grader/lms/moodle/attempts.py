"""One student's attempts in Moodle: which holds the work, and which takes the grade."""

import math
from datetime import UTC, datetime

from grader.lms.moodle import replies
from grader.lms.remote import HandIn, RemoteFile

_LATEST = -1  # Moodle's number for the latest attempt, also when there is none yet.


class Attempts:
    """From a reply of `mod_assign_get_submission_status`."""

    def __init__(self, status: replies.SubmissionStatus) -> None:
        submission = status.lastattempt.teamsubmission or status.lastattempt.submission
        number = submission.attemptnumber if submission else _LATEST
        self.latest = replies.SavedAttempt(
            number, submission, status.feedback.grade, status.feedback.plugins
        )
        earlier = sorted(status.previousattempts, key=lambda attempt: -attempt.attemptnumber)
        self._newest_first = [self.latest, *earlier]

    @property
    def counted(self) -> replies.SavedAttempt:
        """The last that was submitted, or else the last draft. A reopened one starts empty."""
        works = [
            (a, w) for a in self._newest_first if a.submission and (w := work_in(a.submission))
        ]
        return min(works, key=lambda pair: pair[1].draft)[0] if works else self.latest

    @property
    def is_redrafting(self) -> bool:
        """Whether the student has begun another attempt since the one that counts."""
        submission = self.latest.submission
        return self.counted is not self.latest and bool(submission and work_in(submission))

    @property
    def score(self) -> float | None:
        """The newest grade, which is the gradebook's."""
        return self._graded.score

    @property
    def score_is_outdated(self) -> bool:
        """Whether the newest grade is older than the work."""
        return self._graded.attemptnumber < self.counted.attemptnumber

    def target(self, score: float) -> replies.SavedAttempt:
        """The attempt on which to save `score` and its feedback.

        Only the latest one's grade reaches the gradebook. But a save there may open yet another
        attempt, so feedback for a grade that is already there joins that grade.
        """
        is_there = self.score is not None and math.isclose(self.score, score, abs_tol=1e-6)
        return self._graded if is_there and not self.score_is_outdated else self.latest

    @property
    def _graded(self) -> replies.SavedAttempt:
        return next((a for a in self._newest_first if a.score is not None), self.latest)


def work_in(submission: replies.SavedSubmission) -> HandIn | None:
    """Its files and typed text, if it has any."""
    files = [remote_file(file) for file in files_in(submission.plugins)]
    if typed := text_in(submission.plugins, "onlinetext").text:
        files.append(RemoteFile("onlinetext.html", text=typed))
    time = datetime.fromtimestamp(submission.timemodified, UTC)
    return HandIn(tuple(files), time, draft=submission.status != "submitted") if files else None


def files_in(plugins: list[replies.Plugin]) -> list[replies.StoredFile]:
    """The files of a submission, or of its feedback."""
    areas = (area for plugin in plugins if plugin.type == "file" for area in plugin.fileareas)
    return [file for area in areas for file in area.files]


def text_in(plugins: list[replies.Plugin], kind: str) -> replies.EditorText:
    """The text of the plugin of that `kind`, such as "comments"."""
    texts = (text for plugin in plugins if plugin.type == kind for text in plugin.editorfields)
    return next(texts, replies.EditorText())


def remote_file(file: replies.StoredFile) -> RemoteFile:
    """The same file, as any LMS's is described."""
    path = file.filepath + file.filename
    return RemoteFile(path, file.fileurl, file.filesize, file.timemodified)
