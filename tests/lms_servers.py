"""Loopback stand-ins for Moodle and Canvas, with the behaviour and faults of their sources."""

import json
import re
import threading
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "5ecre7c0ffee5ecre7c0ffee"
NOON = int(datetime(2027, 3, 15, 12, tzinfo=UTC).timestamp())
DAY = 24 * 3600
DROP = "close the connection with no reply"


@dataclass
class Request:
    method: str
    path: str
    fields: dict  # In the order sent. A file is (name, content).
    headers: dict
    raw: bytes


@dataclass
class User:
    id: int
    name: str
    participant: int | None = None
    number: str = ""
    files: dict = field(default_factory=dict)
    time: int = NOON
    group: int = 0
    score: float | None = None
    locked: bool = False
    excused: bool = False
    deducted: float = 0
    comment: tuple = ("", 1)  # Moodle has one, with its format.
    feedback: dict = field(default_factory=dict)
    comments: list = field(default_factory=list)  # Canvas has many: (text, file ids).
    writes: int = 0
    due: int | None = None  # An override.
    extension: int = 0
    status: str = "submitted"  # Of Moodle's attempt, if it has files.
    earlier: list = field(default_factory=list)  # Moodle's earlier attempts, oldest first.
    grader: int | None = 9  # Canvas has none for its own zero.
    resubmitted: bool = False  # Since Canvas's grade.
    first_file_id: int = 990451

    def reopen(self):
        """As Moodle does: the new attempt has no files, grade or feedback."""
        self.earlier.append(replace(self, earlier=[]))
        self.files, self.score, self.comment, self.feedback = {}, None, ("", 1), {}
        self.time += 7 * DAY


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, kind = urlsplit(self.path), self.headers.get("Content-Type", "")
        fields = dict(parse_qsl(url.query))
        if kind.startswith("multipart"):
            head = f"Content-Type: {kind}\r\n\r\n".encode()
            for part in message_from_bytes(head + body, policy=policy.HTTP).iter_parts():
                name = part.get_param("name", header="content-disposition")
                value, filename = part.get_payload(decode=True), part.get_filename()
                fields[name] = (filename, value) if filename else value.decode()
        else:
            fields |= dict(parse_qsl(body.decode(), keep_blank_values=True))
        raw = f"{self.path}\n{self.headers}\n".encode() + body
        request = Request(self.command, url.path, fields, dict(self.headers), raw)
        reply = self.server.site.serve(request)
        if reply is DROP:
            self.close_connection = True
            return
        status, content, headers = reply if isinstance(reply, tuple) else (200, reply, {})
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = handle_any

    def log_message(self, *_):
        pass


class Site:
    """`fault(request, answer)` stands between the client and the site; `answer()` serves it."""

    def __init__(self, answer=None):
        self.requests = []
        self.fault = None
        if answer:
            self.answer = answer
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def serve(self, request):
        self.requests.append(request)
        if self.fault:
            return self.fault(request, lambda: self.answer(request))
        return self.answer(request)

    def saw_token(self):
        return any(TOKEN.encode() in request.raw for request in self.requests)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Lms(Site):
    """Keeps its files on a second site, `store`, as hosted installations do."""

    def __init__(self, users):
        super().__init__()
        self.users = {user.id: user for user in users}
        self.blobs = []
        self.store = Site(self.answer_store)

    def key(self, user):
        """What a download of submissions calls this user."""
        return str(self.users[user].participant if self.kind == "moodle" else user)

    def scores(self):
        return [user.score for user in self.users.values()]

    def writes(self):
        return sum(user.writes for user in self.users.values())

    def blob(self, content):
        if content not in self.blobs:
            self.blobs.append(content)
        return self.blobs.index(content)

    def answer_store(self, request):
        return self.blobs[int(request.path.split("/")[-1])]

    def __exit__(self, *_):
        self.store.__exit__()
        super().__exit__()


class MoodleSite(Lms):
    kind = "moodle"

    def __init__(self, users):
        super().__init__(users)
        self.url = f"{self.root}/ead/mod/assign/view.php?action=grading&id=77"
        self.settings = {"id": 5, "cmid": 77, "name": "Lista 1", "grade": 10}
        self.plugins = ["comments", "file"]
        self.method = None
        self.gradebook = {}  # By user id: what was entered straight into it.
        self.drafts = {}

    def pages(self, user):
        return list(self.users[user].feedback.values())

    def answer(self, request):
        fields, path = request.fields, request.path.removeprefix("/ead/webservice/")
        if path == "rest/server.php":
            if fields.get("wstoken") != TOKEN:
                return {"exception": "x", "errorcode": "invalidtoken", "message": "Token inválido"}
            if fields.get("moodlewsrestformat") != "json":
                return b"<RESPONSE/>"
            name = fields["wsfunction"].removeprefix("mod_assign_")
            return getattr(self, name)(fields)
        if fields.get("token") != TOKEN:
            return {"error": "Token inválido", "errorcode": "invalidtoken"}
        if path.startswith("pluginfile.php"):
            return 303, b"", {"Location": f"{self.store.root}/{path.split('/')[1]}"}
        draft = int(fields["itemid"]) or len(self.drafts) + 900
        name, content = fields["file"]
        area, name = self.drafts.setdefault(draft, {}), (fields["filepath"] + name)[1:]
        if name in area:
            return [{"filename": name, "errortype": "filenameexist", "error": "Já existe"}]
        area[name] = content
        return [{"itemid": draft, "filename": name}]

    def file_plugin(self, files):
        listed = [
            {
                "filename": name.rpartition("/")[2],
                "filepath": "/" + "".join(name.rpartition("/")[:2]),
                "filesize": len(content),
                "fileurl": f"{self.root}/ead/webservice/pluginfile.php/{self.blob(content)}",
                "timemodified": NOON,
            }
            for name, content in files.items()
        ]
        return {"type": "file", "fileareas": [{"area": "files", "files": listed}]}

    def listing(self, fields, name, records):
        assert fields["assignmentids[0]"] == "5"
        if records:
            return {"assignments": [{"assignmentid": 5, name: records}], "warnings": []}
        return {"assignments": [], "warnings": [{"warningcode": "3", "message": "None found"}]}

    def core_course_get_course_module(self, fields):
        return {"cm": {"course": 2, "advancedgrading": [{"area": "x", "method": self.method}]}}

    def get_assignments(self, fields):
        enabled = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        configs = [{"plugin": plugin, **enabled} for plugin in self.plugins]
        decoy = {"id": 77, "cmid": 5, "name": "Another", "grade": 100}
        return {"courses": [{"assignments": [decoy, self.settings | {"configs": configs}]}]}

    def list_participants(self, fields):
        return [
            {"id": u.id, "fullname": u.name, "idnumber": u.number, "recordid": -1}
            | ({"groupid": u.group, "groupname": f"Equipe {u.group}"} if u.group else {})
            for u in self.users.values()
        ]

    def get_user_mappings(self, fields):
        mapped = [{"id": u.participant, "userid": u.id} for u in self.users.values()]
        return self.listing(fields, "mappings", [each for each in mapped if each["id"]])

    def get_user_flags(self, fields):
        flags = [{"userid": u.id, "extensionduedate": u.extension} for u in self.users.values()]
        return self.listing(fields, "userflags", [f for f in flags if f["extensionduedate"]])

    def get_participant(self, fields):
        due = self.users[int(fields["userid"])].due
        return {"duedate": self.settings.get("duedate", 0) if due is None else due}

    def gradereport_user_get_grade_items(self, fields):
        user = self.users[int(fields["userid"])]
        item = {"gradeislocked": user.locked, "gradeisoverridden": user.id in self.gradebook}
        items = [{"cmid": 5, "gradeislocked": True}, {"cmid": 77} | item, {"itemtype": "course"}]
        return {"usergrades": [{"gradeitems": items}]}

    def submission(self, attempt, number):
        is_teams = self.settings.get("teamsubmission") and (attempt.files or number)
        return {
            "userid": 0 if is_teams else attempt.id,
            "groupid": attempt.group if is_teams else 0,
            "attemptnumber": number,
            "status": attempt.status if attempt.files else "reopened" if number else "new",
            "timemodified": attempt.time,
            "plugins": [self.file_plugin(attempt.files)],
        }

    def get_submissions(self, fields):
        records = [self.submission(user, len(user.earlier)) for user in self.users.values()]
        return self.listing(fields, "submissions", records)

    def grade_of(self, user):
        return {"userid": user.id, "grade": f"{-1 if user.score is None else user.score:.5f}"}

    def get_grades(self, fields):
        return self.listing(fields, "grades", list(map(self.grade_of, self.users.values())))

    def feedback_plugins(self, attempt, fields):
        text, format = attempt.comment
        if fields.get("moodlewssettingraw") != "1":
            text, format = f"<div>{text}</div>", 1
        comments = {"type": "comments", "editorfields": [{"text": text, "format": format}]}
        return [comments, self.file_plugin(attempt.feedback)]

    def get_submission_status(self, fields):
        user = self.users[int(fields["userid"])]
        status = {"lastattempt": {"submission": self.submission(user, len(user.earlier))}}
        status["previousattempts"] = [
            {"attemptnumber": number, "submission": self.submission(attempt, number)}
            | {"grade": self.grade_of(attempt)}
            | {"feedbackplugins": self.feedback_plugins(attempt, fields)}
            for number, attempt in enumerate(user.earlier)
        ][::-1]
        # The gradebook keeps an earlier attempt's grade until a later one has its own.
        shown = self.gradebook.get(user.id, self.final(user))
        if self.settings.get("blindmarking") and not self.settings.get("revealidentities"):
            shown = None
        if shown is not None or user.comment[0] or user.feedback:
            status["feedback"] = {"gradefordisplay": None if shown is None else f"{shown:.2f}"}
            if user.score is not None or user.comment[0] or user.feedback:
                plugins = self.feedback_plugins(user, fields)
                status["feedback"] |= {"grade": self.grade_of(user), "plugins": plugins}
        return status

    def final(self, user):
        return next((a.score for a in [user, *user.earlier[::-1]] if a.score is not None), None)

    def save_grade(self, fields):
        assert {"attemptnumber", "addattempt", "workflowstate", "applytoall"} <= set(fields)
        assert fields["assignmentid"] == "5"
        named, number = self.users[int(fields["userid"])], int(fields["attemptnumber"])
        team = [user for user in self.users.values() if user.group == named.group]
        team = team if self.settings.get("teamsubmission") else [named]
        is_latest = number in (-1, len(named.earlier))
        for user in team if fields["applytoall"] == "1" else [named]:
            user.writes += 1
            attempt = user if is_latest else user.earlier[number]
            editor = "plugindata[assignfeedbackcomments_editor]"
            closed = user.locked or user.id in self.gradebook  # It takes the feedback all the same.
            if not closed and 0 <= float(fields["grade"]) <= self.settings["grade"]:
                attempt.score = float(fields["grade"])
            if "comments" in self.plugins:
                attempt.comment = fields[f"{editor}[text]"], int(fields[f"{editor}[format]"])
            if draft := fields.get("plugindata[files_filemanager]"):
                attempt.feedback = dict(self.drafts[int(draft)])
        if is_latest and self.settings.get("attemptreopenmethod") == "automatic":
            for user in team:
                user.reopen()


def _iso(time):
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class CanvasSite(Lms):
    kind = "canvas"
    api = "/api/v1/courses/3/assignments/45"

    def __init__(self, users):
        super().__init__(users)
        self.url = f"{self.root}/courses/3/assignments/45?module_item_id=1"
        self.settings = {"name": "Lista 1", "points_possible": 10.0, "grading_type": "points"}
        self.uploads = []
        self.confirmed = set()
        self.test_students = []

    def pages(self, user):
        return [self.uploads[id][1] for _, ids in self.users[user].comments for id in ids]

    def answer_store(self, request):
        if request.method == "GET":
            return super().answer_store(request)
        assert list(request.fields) == ["key", "policy", "file"]
        self.uploads.append(request.fields["file"])
        return 302, b"", {"Location": f"{self.root}/confirm/{len(self.uploads) - 1}"}

    def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"errors": [{"message": "Invalid access token."}]}, {}
        path, fields = request.path.removeprefix(self.api), request.fields
        last = path.rpartition("/")[2]
        if path.startswith("/files/"):
            return 302, b"", {"Location": f"{self.store.root}/{last}"}
        if path.startswith("/confirm/"):
            self.confirmed.add(int(last))
            return {"id": int(last)}
        if path == "/api/v1/courses/3/users":
            assert fields["enrollment_type[]"] == "student_view"
            return [{"id": id} for id in self.test_students]
        if not path:
            return self.settings
        if path == "/submissions":  # The cap on a page's size is the server's to choose.
            start = int(fields.get("page", 0))
            users = list(self.users.values())
            link = f'<{self.root}{self.api}{path}?page={start + 2}>; rel="next"'
            page = [self.submission(user) for user in users[start : start + 2]]
            return 200, page, {"link": link} if users[start + 2 :] else {}
        user = self.users[int(re.match(r"/submissions/(\d+)", path)[1])]
        if path.endswith("/comments/files"):
            return {"upload_url": self.store.root, "upload_params": {"key": "k", "policy": "p"}}
        if request.method == "PUT":
            if user.locked:
                return 400, {"error": "The grading period is closed."}, {}
            self.update(user, fields)
        return self.submission(user)

    def update(self, user, fields):
        user.writes += 1
        if grade := fields.get("submission[posted_grade]"):
            together = self.settings.get("group_category_id") and user.group
            for other in self.users.values():
                if other is user or (together and other.group == user.group):
                    other.score, other.grader, other.resubmitted = float(grade), 9, False
        if fields.get("submission[late_policy_status]") == "none":
            user.deducted = 0
        if "comment[text_comment]" in fields:
            ids = [int(fields[name]) for name in fields if name == "comment[file_ids][]"]
            assert set(ids) <= self.confirmed
            user.comments.append((fields["comment[text_comment]"], ids))

    def submission(self, user):
        time = _iso(user.time)
        return {
            "user_id": user.id,
            "user": {"name": user.name, "sis_user_id": user.number or None},
            "group": {"id": user.group or None, "name": None},
            "attempt": 1 if user.files else None,
            "submitted_at": time if user.files else None,
            "entered_score": user.score,
            "score": user.score and user.score - user.deducted,
            "points_deducted": user.deducted if user.score else None,
            "grader_id": None if user.score is None else user.grader,
            "grade_matches_current_submission": not user.resubmitted,
            "posted_at": None if self.settings.get("post_manually") else time,
            "cached_due_date": _iso(user.due) if user.due else self.settings.get("due_at"),
            "excused": user.excused or None,
            "attachments": [
                {
                    "id": id,
                    "display_name": name,
                    "size": len(content),
                    "url": f"{self.root}/files/{self.blob(content)}",
                }
                for id, (name, content) in enumerate(user.files.items(), user.first_file_id)
            ],
            "submission_comments": [
                {
                    "comment": text,
                    "attachments": [{"id": id, "display_name": self.uploads[id][0]} for id in ids],
                }
                for text, ids in user.comments
            ],
        }
