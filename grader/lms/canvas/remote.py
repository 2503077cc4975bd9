"""An assignment through Canvas's REST API."""

import re
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from grader.lms.canvas.download import TYPED
from grader.lms.matching import User, plain_number
from grader.lms.remote import PAGE_NAME, Delivery, HandIn, Recorded, RemoteFile
from grader.lms.web import Web
from grader.model import GraderError

ADDRESS = re.compile(
    r"(?P<site>https?://[^/?#@]+)(?P<path>(?P<course>/courses/[\d~]+)/assignments/[\d~]+)([/?#]|$)"
)
_UNPOSTED = "Students see neither grades nor comments until you choose Post grades in Canvas."


class _Attachment(Struct):
    id: int
    display_name: str = ""
    url: str = ""
    size: int = 0
    created_at: datetime | None = None


class _Comment(Struct):
    comment: str | None = None
    attachments: list[_Attachment] = []


class _User(Struct):
    name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


class _Group(Struct):
    id: int | None = None
    name: str | None = None


class _Submission(Struct):
    user_id: int
    user: _User | None = None
    group: _Group | None = None
    attempt: int | None = None
    submitted_at: datetime | None = None
    body: str | None = None
    url: str | None = None
    attachments: list[_Attachment] = []
    entered_score: float | None = None  # `score` is what Canvas's late policy leaves of it.
    points_deducted: float | None = None
    excused: bool | None = None
    grader_id: int | None = None
    grade_matches_current_submission: bool | None = None
    posted_at: datetime | None = None
    cached_due_date: datetime | None = None  # After overrides.
    submission_comments: list[_Comment] = []


class _Assignment(Struct):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: datetime | None = None
    post_manually: bool = False
    moderated_grading: bool = False
    grades_published: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool = False


class _Id(Struct):
    id: int


class _Ticket(Struct):
    upload_url: str
    upload_params: dict[str, str | int | None]


def _delivered(submission: _Submission, delivery: Delivery) -> bool:
    comments = submission.submission_comments
    if not delivery.comment:
        return True
    if not delivery.page:
        return any((c.comment or "").split() == delivery.comment.split() for c in comments)
    files = sorted((file.id, file.display_name) for c in comments for file in c.attachments)
    # Canvas numbers a name that it has seen before.
    names = [re.sub(r"(?<=-\w{8})-\d+(?=\.html$)", "", name) for _, name in files]
    return [name for name in names if PAGE_NAME.fullmatch(name)][-1:] == [delivery.page_name]


def _is_outdated(submission: _Submission) -> bool:
    return submission.grade_matches_current_submission is False


class CanvasAssignment:
    """A `Remote`. `address` is what `ADDRESS` matched."""

    def __init__(self, address: re.Match[str]) -> None:
        self._web = Web(address["site"], "CANVAS_TOKEN", "header")
        self._api = f"{address['site']}/api/v1{address['path']}"
        self._course_api = f"{address['site']}/api/v1{address['course']}"
        self._seen: dict[str, _Submission] = {}
        self.url = address["site"] + address["path"]

    def close(self) -> None:
        self._web.close()

    @property
    def title(self) -> str:
        return self._assignment.name

    @property
    def due(self) -> datetime | None:
        return self._assignment.due_at

    @property
    def hides_grades(self) -> str:
        return ""  # It hides comments along with them.

    def caveats(self) -> list[str]:
        return []

    def maximum(self) -> float:
        assignment = self._assignment
        if assignment.grading_type in ("pass_fail", "not_graded") or not assignment.points_possible:
            raise GraderError(f"In Canvas, make “{self.title}” worth points and show them as such.")
        if assignment.moderated_grading and not assignment.grades_published:
            raise GraderError(
                f"“{self.title}” has moderated grading, so Canvas takes only provisional grades "
                "for it. Release its grades, or turn moderation off."
            )
        return assignment.points_possible

    def users(self) -> list[User]:
        assignment = self._assignment
        shared = assignment.group_category_id and not assignment.grade_group_students_individually
        users = []
        for submission in self._submissions:
            user, group = submission.user or _User(), submission.group or _Group()
            users.append(
                User(
                    id=str(submission.user_id),
                    keys=(str(submission.user_id),),
                    name=user.name,
                    ids=(user.sis_user_id or "", user.login_id or "", user.email or ""),
                    group=group.name or "",
                    shares_grade=str(group.id) if shared and group.id else "",
                )
            )
        return users

    def own_deadlines(self) -> dict[str, datetime]:
        dues = {str(s.user_id): s.cached_due_date for s in self._submissions}
        return {user: due for user, due in dues.items() if due and due != self.due}

    def work(self) -> dict[str, HandIn]:
        handed_in = {}
        for submission in self._submissions:
            files = [
                RemoteFile(f.display_name, f.url, f.size, f.created_at.timestamp())
                if f.created_at
                else RemoteFile(f.display_name, f.url, f.size)
                for f in submission.attachments
            ]
            ids = tuple(str(file.id) for file in submission.attachments)
            if typed := submission.body or submission.url:
                ids = (TYPED,)  # The zip has only the text, even if Canvas took a picture of it.
                files.append(RemoteFile("text.html", text=typed))
            if files:
                handed_in[str(submission.user_id)] = HandIn(
                    tuple(files), submission.submitted_at, file_ids=ids
                )
        return handed_in

    def download(self, file: RemoteFile, limit: int) -> bytes:
        body = self._web.follow(self._web.send("GET", file.url, limit=limit), limit).body
        if len(body) != file.size:  # Such as a login page.
            raise self._web.refusal(f"{len(body)} bytes for a file of {file.size}")
        return body

    def look(self, user: str, delivery: Delivery) -> Recorded:
        url = f"{self._api}/submissions/{user}?include[]=submission_comments"
        submission = self._seen[user] = self._web.decode(self._web.send("GET", url), _Submission)
        return Recorded(
            submission.entered_score,
            delivered=_delivered(submission, delivery),
            closed="excused in Canvas" if submission.excused else "",
            deducted=submission.points_deducted or 0,
            outdated=_is_outdated(submission),
            automatic=submission.entered_score is not None and submission.grader_id is None,
            hidden=_UNPOSTED if self._assignment.post_manually and not submission.posted_at else "",
        )

    def send(self, user: str, delivery: Delivery) -> None:
        submission, url = self._seen[user], f"{self._api}/submissions/{user}"
        form = {"prefer_points_over_scheme": "true"}
        if submission.entered_score != delivery.score or _is_outdated(submission):
            form["submission[posted_grade]"] = plain_number(delivery.score)
        if not _delivered(submission, delivery):
            form["comment[text_comment]"] = delivery.comment
            if submission.attempt:
                form["comment[attempt]"] = str(submission.attempt)
            if delivery.page:
                form["comment[file_ids][]"] = str(self._upload(url, delivery))
        # Each copy of this request that arrives adds a comment.
        reply = self._web.send("PUT", url, form=form, repeatable=False)
        if self._web.decode(reply, _Submission).points_deducted and delivery.penalised:
            waiver = {"submission[late_policy_status]": "none"}
            self._web.decode(self._web.send("PUT", url, form=waiver), _Submission)

    @cached_property
    def _assignment(self) -> _Assignment:
        url = f"{self._api}?override_assignment_dates=false"
        return self._web.decode(self._web.send("GET", url), _Assignment)

    @cached_property
    def _submissions(self) -> list[_Submission]:
        url: str | None = f"{self._api}/submissions?per_page=100&include[]=user&include[]=group"
        found: dict[int, _Submission] = {}
        while url:
            if not self._web.is_home(url):
                raise self._web.refusal("that the next page is on another host")
            reply = self._web.send("GET", url)
            known = len(found)
            found |= {s.user_id: s for s in self._web.decode(reply, list[_Submission])}
            if reply.next and len(found) == known:
                raise self._web.refusal("pages that repeat without end")
            url = reply.next
        listing = self._web.send("GET", f"{self._course_api}/users?enrollment_type[]=student_view")
        test_students = {user.id for user in self._web.decode(listing, list[_Id])}
        return [submission for user, submission in found.items() if user not in test_students]

    def _upload(self, submission_url: str, delivery: Delivery) -> int:
        web, name = self._web, delivery.page_name
        form = {"name": name, "size": str(len(delivery.page)), "content_type": "text/html"}
        ticket = web.decode(
            web.send("POST", f"{submission_url}/comments/files", form=form), _Ticket
        )
        reply = web.send(
            "POST",
            ticket.upload_url,
            form={k: "" if v is None else str(v) for k, v in ticket.upload_params.items()},
            files={"file": (name, delivery.page)},
            token=None,
        )
        if reply.location:  # This request is what makes the file available.
            reply = web.follow(web.send("GET", reply.location))
        return web.decode(reply, _Attachment).id
