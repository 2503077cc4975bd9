"""The parts of the replies of Moodle's web services that we read."""

import msgspec
from msgspec import Struct


class StoredFile(Struct):
    fileurl: str
    filename: str
    filepath: str = "/"
    filesize: int = 0
    timemodified: int = 0


class Area(Struct):
    files: list[StoredFile] = []


class EditorText(Struct):
    text: str | None = ""
    format: int = 1


class Plugin(Struct):
    type: str
    fileareas: list[Area] = []
    editorfields: list[EditorText] = []


class SavedSubmission(Struct):
    userid: int
    groupid: int
    status: str
    timemodified: int
    attemptnumber: int = 0
    plugins: list[Plugin] = []


class SavedGrade(Struct):
    userid: int
    grade: str | None = None

    @property
    def score(self) -> float | None:
        """Moodle writes "no grade" as nothing, or as -1."""
        return float(self.grade) if self.grade and float(self.grade) >= 0 else None


class ParticipantId(Struct):
    id: int
    userid: int


class Flags(Struct):
    userid: int
    extensionduedate: int = 0


class Records(Struct):
    userflags: list[Flags] = []
    submissions: list[SavedSubmission] = []
    grades: list[SavedGrade] = []
    mappings: list[ParticipantId] = []


class Caveat(Struct):
    warningcode: str
    message: str


class RecordsReply(Struct):
    assignments: list[Records]
    warnings: list[Caveat] = []


class Feedback(Struct):
    grade: SavedGrade | None = None
    plugins: list[Plugin] = []


class LastAttempt(Struct):
    submission: SavedSubmission | None = None
    teamsubmission: SavedSubmission | None = None


class SavedAttempt(Struct):
    attemptnumber: int
    submission: SavedSubmission | None = None
    grade: SavedGrade | None = None
    feedbackplugins: list[Plugin] = []

    @property
    def score(self) -> float | None:
        return self.grade.score if self.grade else None


class SubmissionStatus(Struct):
    lastattempt: LastAttempt = msgspec.field(default_factory=LastAttempt)
    previousattempts: list[SavedAttempt] = []
    feedback: Feedback = msgspec.field(default_factory=Feedback)


class Participant(Struct):
    id: int
    fullname: str
    idnumber: str = ""
    username: str = ""
    email: str = ""
    groupid: int = 0
    groupname: str = ""
    recordid: int = -1


class OwnDates(Struct):
    duedate: int  # After overrides. 0: none.


class GradeItem(Struct):
    cmid: int = 0
    gradeislocked: bool | None = None
    gradeisoverridden: bool | None = None
    gradeishidden: bool | None = None


class UserGrades(Struct):
    gradeitems: list[GradeItem]


class Report(Struct):
    usergrades: list[UserGrades]


class PluginSetting(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class AssignmentSettings(Struct):
    id: int
    cmid: int
    name: str
    grade: float
    teamsubmission: int = 0
    blindmarking: int = 0
    revealidentities: int = 0
    duedate: int = 0
    maxattempts: int = -1
    attemptreopenmethod: str = "none"
    markingworkflow: int = 0
    configs: list[PluginSetting] = []


class CourseAssignments(Struct):
    assignments: list[AssignmentSettings]


class Courses(Struct):
    courses: list[CourseAssignments]


class Module(Struct):
    course: int
    advancedgrading: list[dict[str, str | None]] = []


class ModuleReply(Struct):
    cm: Module


class DraftUpload(Struct):
    itemid: int = 0
    error: str = ""


class ServiceError(Struct):
    errorcode: str
    message: str = ""
    error: str = ""
