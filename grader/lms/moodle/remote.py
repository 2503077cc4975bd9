"""An assignment through Moodle's web services."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from grader.lms.matching import User, plain_number, pulled_key
from grader.lms.moodle import replies
from grader.lms.moodle.attempts import Attempts, files_in, remote_file, text_in, work_in
from grader.lms.moodle.roster import BLIND
from grader.lms.moodle.service import Service
from grader.lms.remote import PAGE_NAME, Delivery, HandIn, Recorded, RemoteFile
from grader.lms.web import REPLY_LIMIT, Refused, Web
from grader.model import GraderError

ADDRESS = re.compile(r"(?P<site>https?://[^?#@]+)/mod/assign/view\.php\?(.*&)?id=(?P<cmid>\d+)\b")
_PLAIN_TEXT = 2  # Moodle's FORMAT_PLAIN: it escapes the text when it shows it.
_HIDDEN = "Students cannot see these grades yet: they are hidden in Moodle's gradebook."
_NOTHING_FOUND = "3"  # The code of the one warning that is not a refusal.


def _moment(timestamp: int) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def _is_our_page(file: replies.StoredFile) -> bool:
    return file.filepath == "/" and PAGE_NAME.fullmatch(file.filename) is not None


def _may_replace(comment: replies.EditorText, delivery: Delivery) -> bool:
    words = (comment.text or "").split()
    is_ours = any(words == ours.split() for ours in delivery.earlier)
    return bool(delivery.comment) and (is_ours or not words)


class MoodleAssignment:
    """A `Remote`. `address` is what `ADDRESS` matched."""

    def __init__(self, address: re.Match[str]) -> None:
        self._web = Web(address["site"], "MOODLE_TOKEN", "form")
        self._service = Service(self._web)
        self._cmid = int(address["cmid"])
        self._seen: dict[str, Attempts] = {}  # By user, as of the last look.
        self.url = f"{self._web.site}/mod/assign/view.php?id={self._cmid}"

    def close(self) -> None:
        self._web.close()

    @property
    def title(self) -> str:
        return self._assignment.name

    @property
    def due(self) -> datetime | None:
        return _moment(self._assignment.duedate) if self._assignment.duedate else None

    @property
    def hides_grades(self) -> str:
        return BLIND if self._is_blind else ""

    def caveats(self) -> list[str]:
        caveats = []
        if not self._takes("file"):
            caveats.append(
                "No page is sent: turn on “Feedback files” in the assignment's settings."
            )
        if self._reopens_itself:
            caveats.append("Moodle may open a new attempt for each grade that is sent or changed.")
        return caveats

    def maximum(self) -> float:
        if self._assignment.grade <= 0:
            raise GraderError(f"In Moodle, set the grade type of “{self.title}” to Point.")
        if any(area.get("method") for area in self._module.advancedgrading):
            raise GraderError(f"In Moodle, set “{self.title}” to simple direct grading.")
        if self._assignment.markingworkflow:
            raise GraderError(
                f"“{self.title}” has a marking workflow, which hides earlier comments from us, "
                "and saving a grade would erase them. Use `grader export`."
            )
        return self._assignment.grade

    def users(self) -> list[User]:
        participant_ids = {p.id: p.recordid for p in self._participants if p.recordid > 0}
        # Only those who may reveal identities can ask. Without it, pulled keys still work.
        with suppress(Refused):
            mappings = self._records("get_user_mappings").mappings
            participant_ids |= {mapping.userid: mapping.id for mapping in mappings}
        return [
            User(
                id=str(p.id),
                keys=((str(participant_ids[p.id]),) if p.id in participant_ids else ())
                + (pulled_key(p.id),),
                name=p.fullname,
                ids=(p.idnumber, p.username, p.email),
                group=p.groupname if self._assignment.teamsubmission else "",
                shares_grade=str(p.groupid) if self._grades_teams_at_once else "",
            )
            for p in self._participants
        ]

    def own_deadlines(self) -> dict[str, datetime]:
        """A team has the latest deadline of any member."""
        extensions = {
            f.userid: f.extensionduedate for f in self._records("get_user_flags").userflags
        }
        latest: dict[tuple[int, int], int] = {}
        for participant in self._participants:
            asked = {"assignid": self._assignment.id, "userid": participant.id, "embeduser": 0}
            due = self._service.call(
                "mod_assign_get_participant", replies.OwnDates, **asked
            ).duedate
            owner = self._owner(participant)
            latest[owner] = max(latest.get(owner, 0), due, extensions.get(participant.id, 0))
            if self._assignment.duedate and not due:  # Lifted by an override: nothing is late.
                latest[owner] = max(latest[owner], self._handed_in_at(participant))
        return {
            str(participant.id): _moment(due)
            for participant in self._participants
            if (due := latest[self._owner(participant)]) > self._assignment.duedate
        }

    def work(self) -> dict[str, HandIn]:
        handed_in = {}
        for participant in self._participants:
            submission = self._submissions.get(self._owner(participant))
            if submission and submission.attemptnumber and submission.status != "submitted":
                submission = self._attempts(str(participant.id)).counted.submission
            if submission and (work := work_in(submission)):
                handed_in[str(participant.id)] = work
        return handed_in

    def download(self, file: RemoteFile, limit: int) -> bytes:
        return self._service.download(file, limit)

    def look(self, user: str, delivery: Delivery) -> Recorded:
        attempts = self._seen[user] = self._attempts(user)
        if attempts.latest.grade is None and self._is_blind:
            # The status has only grades that have reached the gradebook, and blind ones have not.
            grades = self._records("get_grades").grades
            attempts.latest.grade = next((g for g in grades if str(g.userid) == user), None)
        item, target = self._gradebook_item(user), attempts.target(delivery.score)
        comment = text_in(target.feedbackplugins, "comments")
        lacks_comment = (
            self._takes("comments")
            and _may_replace(comment, delivery)
            and (comment.text or "").split() != delivery.comment.split()
        )
        names = [file.filename for file in files_in(target.feedbackplugins)]
        lacks_page = self._takes("file") and delivery.page and delivery.page_name not in names
        closed = ""
        if item.gradeislocked or item.gradeisoverridden:
            closed = "the grade is locked or overridden in Moodle's gradebook"
        elif self._reopens_itself and target is attempts.latest and attempts.is_redrafting:
            closed = "is drafting a new attempt, which a grade would close"
        return Recorded(
            attempts.score,
            delivered=not (lacks_comment or lacks_page),
            closed=closed,
            outdated=attempts.score_is_outdated,
            hidden=_HIDDEN if item.gradeishidden else "",
        )

    def send(self, user: str, delivery: Delivery) -> None:
        attempts = self._seen[user]
        target = attempts.target(delivery.score)
        to_team = self._grades_teams_at_once and target is attempts.latest
        if to_team:
            self._require_no_team_feedback(user)
        self._service.call(
            "mod_assign_save_grade",
            object,
            assignmentid=self._assignment.id,
            userid=user,
            grade=plain_number(delivery.score),
            attemptnumber=target.attemptnumber,
            addattempt=0,
            workflowstate="",
            applytoall=int(to_team),
            plugindata=self._feedback(target.feedbackplugins, delivery),
        )

    def _feedback(self, plugins: list[replies.Plugin], delivery: Delivery) -> dict[str, Any]:
        """Moodle replaces the comment and all files at once, so a person's own are sent back."""
        data: dict[str, Any] = {}
        if self._takes("comments"):
            comment = text_in(plugins, "comments")
            if _may_replace(comment, delivery):
                comment = replies.EditorText(delivery.comment, _PLAIN_TEXT)
            data["assignfeedbackcomments_editor"] = {
                "text": comment.text or "",
                "format": comment.format,
            }
        if self._takes("file") and delivery.page:
            draft = self._service.upload(0, "/", delivery.page_name, delivery.page)
            for file in files_in(plugins):
                if not _is_our_page(file):
                    content = self.download(remote_file(file), REPLY_LIMIT)
                    self._service.upload(draft, file.filepath, file.filename, content)
            data["files_filemanager"] = draft
        return data

    def _require_no_team_feedback(self, user: str) -> None:
        """A grade that is saved for a whole team replaces each member's comment and files too."""
        team = next(p.groupid for p in self._participants if str(p.id) == user)
        for mate in self._participants:
            if mate.groupid == team and str(mate.id) != user:
                plugins = self._attempts(str(mate.id)).latest.feedbackplugins
                if text_in(plugins, "comments").text or files_in(plugins):
                    raise Refused("a teammate has feedback there, which the grade would replace.")

    def _attempts(self, user: str) -> Attempts:
        asked = {"assignid": self._assignment.id, "userid": user}
        return Attempts(
            self._service.call(
                "mod_assign_get_submission_status", replies.SubmissionStatus, **asked
            )
        )

    def _gradebook_item(self, user: str) -> replies.GradeItem:
        asked = {"courseid": self._module.course, "userid": user}
        report = self._service.call("gradereport_user_get_grade_items", replies.Report, **asked)
        items = (item for grades in report.usergrades for item in grades.gradeitems)
        return next((item for item in items if item.cmid == self._cmid), replies.GradeItem())

    def _owner(self, participant: replies.Participant) -> tuple[int, int]:
        """The user id and group id under which Moodle keeps their work."""
        return (0, participant.groupid) if self._assignment.teamsubmission else (participant.id, 0)

    def _handed_in_at(self, participant: replies.Participant) -> int:
        submission = self._submissions.get(self._owner(participant))
        return submission.timemodified if submission else 0

    @property
    def _is_blind(self) -> bool:
        return bool(self._assignment.blindmarking and not self._assignment.revealidentities)

    @property
    def _reopens_itself(self) -> bool:
        assignment = self._assignment
        reopens = assignment.attemptreopenmethod in ("automatic", "untilpass")
        return reopens and assignment.maxattempts != 1

    @property
    def _grades_teams_at_once(self) -> bool:
        """Graded one by one, each member would use up another of the team's attempts."""
        return bool(self._assignment.teamsubmission) and self._reopens_itself

    @cached_property
    def _submissions(self) -> dict[tuple[int, int], replies.SavedSubmission]:
        """The latest attempts, by owner."""
        teams = self._assignment.teamsubmission
        submissions = self._records("get_submissions").submissions
        return {(s.userid, s.groupid if teams else 0): s for s in submissions}

    @cached_property
    def _module(self) -> replies.Module:
        return self._service.call(
            "core_course_get_course_module", replies.ModuleReply, cmid=self._cmid
        ).cm

    @cached_property
    def _assignment(self) -> replies.AssignmentSettings:
        found = self._service.call(
            "mod_assign_get_assignments", replies.Courses, courseids=[self._module.course]
        )
        for course in found.courses:
            for assignment in course.assignments:
                if assignment.cmid == self._cmid:
                    return assignment
        raise GraderError(f"{self.url} is not an assignment in a course that you are enrolled in.")

    @cached_property
    def _participants(self) -> list[replies.Participant]:
        asked = {"assignid": self._assignment.id, "groupid": 0, "filter": ""}
        return self._service.call(
            "mod_assign_list_participants", list[replies.Participant], **asked
        )

    def _takes(self, plugin: str) -> bool:
        return (
            replies.PluginSetting(plugin, "assignfeedback", "enabled", "1")
            in self._assignment.configs
        )

    def _records(self, function: str) -> replies.Records:
        found = self._service.call(
            f"mod_assign_{function}", replies.RecordsReply, assignmentids=[self._assignment.id]
        )
        for warning in found.warnings:
            if warning.warningcode != _NOTHING_FOUND:
                raise self._web.refusal(warning.message)
        return found.assignments[0] if found.assignments else replies.Records()
