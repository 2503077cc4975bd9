"""An assignment through Moodle's web services."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from grader.lms.matching import User, plain_number, pulled_key
from grader.lms.moodle import replies as ws
from grader.lms.remote import PAGE_NAME, Parcel, Recorded, RemoteFile, Work
from grader.lms.web import REPLY_LIMIT, Refused, Reply, Web
from grader.model import GraderError

ADDRESS = re.compile(r"(?P<site>https?://[^?#@]+)/mod/assign/view\.php\?(.*&)?id=(?P<cmid>\d+)\b")
_PLAIN_TEXT = 2  # Moodle's FORMAT_PLAIN: it escapes the text when it shows it.
_NOTHING_FOUND = "3"  # The code of the one warning that is not a refusal.

T = TypeVar("T")


def _flatten(value: Any, name: str = "") -> dict[str, str]:
    """Nested values as the bracketed form fields that PHP reads."""
    if not isinstance(value, dict | list):
        return {name: str(value)}
    fields: dict[str, str] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        fields |= _flatten(item, f"{name}[{key}]" if name else str(key))
    return fields


def _files(plugins: list[ws.Plugin]) -> list[ws.File]:
    areas = (area for plugin in plugins if plugin.type == "file" for area in plugin.fileareas)
    return [file for area in areas for file in area.files]


def _text(plugins: list[ws.Plugin], kind: str) -> ws.Text:
    texts = (text for plugin in plugins if plugin.type == kind for text in plugin.editorfields)
    return next(texts, ws.Text())


def _remote(file: ws.File) -> RemoteFile:
    path = file.filepath + file.filename
    return RemoteFile(path, file.fileurl, file.filesize, file.timemodified)


def _is_our_page(file: ws.File) -> bool:
    return file.filepath == "/" and PAGE_NAME.fullmatch(file.filename) is not None


def _may_replace(comment: ws.Text, parcel: Parcel) -> bool:
    words = (comment.text or "").split()
    return not words or any(words == ours.split() for ours in parcel.earlier)


class MoodleAssignment:
    """A `Remote`. `address` is what `ADDRESS` matched."""

    def __init__(self, address: re.Match[str]) -> None:
        self._web = Web(address["site"], "MOODLE_TOKEN", "form")
        self._cmid = int(address["cmid"])
        self._seen: dict[str, ws.Feedback] = {}
        self.url = f"{self._web.site}/mod/assign/view.php?id={self._cmid}"

    def close(self) -> None:
        self._web.close()

    @property
    def title(self) -> str:
        return self._assignment.name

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

    def people(self) -> list[User]:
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
            )
            for p in self._participants
        ]

    def work(self) -> dict[str, Work]:
        teams = self._assignment.teamsubmission
        handed_in = {}
        for submission in self._records("get_submissions").submissions:
            files = [_remote(file) for file in _files(submission.plugins)]
            if typed := _text(submission.plugins, "onlinetext").text:
                files.append(RemoteFile("onlinetext.html", text=typed))
            if files:
                handed_in[submission.userid, submission.groupid if teams else 0] = Work(
                    tuple(files),
                    datetime.fromtimestamp(submission.timemodified, UTC),
                    draft=submission.status == "draft",
                )
        owners = {str(p.id): (0, p.groupid) if teams else (p.id, 0) for p in self._participants}
        return {user: handed_in[owner] for user, owner in owners.items() if owner in handed_in}

    def download(self, file: RemoteFile, limit: int) -> bytes:
        # By POST, because a token in the address would reach the server's logs.
        method = "POST" if self._web.is_home(file.url) else "GET"
        reply = self._web.follow(self._web.send(method, file.url, limit=limit), limit)
        if len(reply.body) != file.size:
            self._raise_fault(reply)
            raise self._web.refusal(f"{len(reply.body)} bytes for a file of {file.size}")
        return reply.body

    def look(self, user: str, parcel: Parcel) -> Recorded:
        feedback = self._seen[user] = self._call(
            "mod_assign_get_submission_status", ws.Status, assignid=self._assignment.id, userid=user
        ).feedback
        grade = feedback.grade
        if grade is None and self._assignment.blindmarking:
            # The status has only grades that have reached the gradebook, and blind ones have not.
            grades = self._records("get_grades").grades
            grade = next((grade for grade in grades if str(grade.userid) == user), None)
        score = grade.score if grade else None
        comment = _text(feedback.plugins, "comments")
        lacks_comment = (
            self._takes("comments")
            and _may_replace(comment, parcel)
            and (comment.text or "").split() != parcel.comment.split()
        )
        names = [file.filename for file in _files(feedback.plugins)]
        lacks_page = self._takes("file") and parcel.page and parcel.page_name not in names
        overridden = score is None and re.search(r"\d", feedback.gradefordisplay or "")
        return Recorded(
            score,
            delivered=not (lacks_comment or lacks_page),
            closed="a grade was entered straight into the gradebook" if overridden else "",
        )

    def send(self, user: str, parcel: Parcel) -> None:
        # Moodle replaces the comment and all files at once, so a person's own are sent back.
        plugins = self._seen[user].plugins
        data: dict[str, Any] = {}
        if self._takes("comments"):
            comment = _text(plugins, "comments")
            if _may_replace(comment, parcel):
                comment = ws.Text(parcel.comment, _PLAIN_TEXT)
            data["assignfeedbackcomments_editor"] = msgspec.structs.asdict(comment)
        if self._takes("file") and parcel.page:
            draft = self._upload(0, "/", parcel.page_name, parcel.page)
            for file in _files(plugins):
                if not _is_our_page(file):
                    content = self.download(_remote(file), REPLY_LIMIT)
                    self._upload(draft, file.filepath, file.filename, content)
            data["files_filemanager"] = draft
        self._call(
            "mod_assign_save_grade",
            object,
            assignmentid=self._assignment.id,
            userid=user,
            grade=plain_number(parcel.score),
            attemptnumber=-1,
            addattempt=0,
            workflowstate="",
            applytoall=0,
            plugindata=data,
        )

    @cached_property
    def _module(self) -> ws.Module:
        return self._call("core_course_get_course_module", ws.ModuleReply, cmid=self._cmid).cm

    @cached_property
    def _assignment(self) -> ws.Assignment:
        found = self._call(
            "mod_assign_get_assignments", ws.Courses, courseids=[self._module.course]
        )
        for course in found.courses:
            for assignment in course.assignments:
                if assignment.cmid == self._cmid:
                    return assignment
        raise GraderError(f"{self.url} is not an assignment in a course that you are enrolled in.")

    @cached_property
    def _participants(self) -> list[ws.Participant]:
        asked = {"assignid": self._assignment.id, "groupid": 0, "filter": ""}
        return self._call("mod_assign_list_participants", list[ws.Participant], **asked)

    def _takes(self, plugin: str) -> bool:
        return ws.Config(plugin, "assignfeedback", "enabled", "1") in self._assignment.configs

    def _records(self, function: str) -> ws.Records:
        found = self._call(
            f"mod_assign_{function}", ws.Listing, assignmentids=[self._assignment.id]
        )
        for warning in found.warnings:
            if warning.warningcode != _NOTHING_FOUND:
                raise self._web.refusal(warning.message)
        return found.assignments[0] if found.assignments else ws.Records()

    def _upload(self, draft: int, folder: str, name: str, content: bytes) -> int:
        reply = self._web.send(
            "POST",
            f"{self._web.site}/webservice/upload.php",
            form={"filearea": "draft", "itemid": str(draft), "filepath": folder},
            files={"file": (name, content)},
        )
        self._raise_fault(reply)
        upload = self._web.decode(reply, tuple[ws.Upload])[0]
        if upload.error:
            raise self._web.refusal(upload.error)
        return upload.itemid

    def _call(self, function: str, shape: type[T], **arguments: Any) -> T:
        form = _flatten(arguments) | {
            "wsfunction": function,
            "moodlewsrestformat": "json",
            # Texts exactly as stored, so that a comment can be sent back unchanged.
            "moodlewssettingraw": "1",
            "moodlewssettingfileurl": "0",
        }
        url = f"{self._web.site}/webservice/rest/server.php"
        reply = self._web.send("POST", url, form=form, token="wstoken")
        self._raise_fault(reply)
        return self._web.decode(reply, shape)

    def _raise_fault(self, reply: Reply) -> None:
        """Moodle's errors come with HTTP 200."""
        with suppress(msgspec.DecodeError, UnicodeError):
            fault = msgspec.json.decode(reply.body, type=ws.Fault)
            advice = " Check MOODLE_TOKEN." if fault.errorcode == "invalidtoken" else ""
            raise self._web.refusal(f"{fault.message or fault.error} ({fault.errorcode}).{advice}")
