"""The parts of the replies of Moodle's web services that we read."""

import msgspec
from msgspec import Struct


class File(Struct):
    fileurl: str
    filename: str
    filepath: str = "/"
    filesize: int = 0
    timemodified: int = 0


class Area(Struct):
    files: list[File] = []


class Text(Struct):
    text: str | None = ""
    format: int = 1


class Plugin(Struct):
    type: str
    fileareas: list[Area] = []
    editorfields: list[Text] = []


class Submission(Struct):
    userid: int
    groupid: int
    status: str
    timemodified: int
    attemptnumber: int = 0
    plugins: list[Plugin] = []


class Grade(Struct):
    userid: int
    grade: str | None = None

    @property
    def score(self) -> float | None:
        """Moodle writes "no grade" as nothing, or as -1."""
        return float(self.grade) if self.grade and float(self.grade) >= 0 else None


class Mapping(Struct):
    id: int
    userid: int


class Flags(Struct):
    userid: int
    extensionduedate: int = 0


class Records(Struct):
    userflags: list[Flags] = []
    submissions: list[Submission] = []
    grades: list[Grade] = []
    mappings: list[Mapping] = []


class Caveat(Struct):
    warningcode: str
    message: str


class Listing(Struct):
    assignments: list[Records]
    warnings: list[Caveat] = []


class Feedback(Struct):
    grade: Grade | None = None
    plugins: list[Plugin] = []


class LastAttempt(Struct):
    submission: Submission | None = None
    teamsubmission: Submission | None = None


class Attempt(Struct):
    attemptnumber: int
    submission: Submission | None = None
    grade: Grade | None = None
    feedbackplugins: list[Plugin] = []

    @property
    def score(self) -> float | None:
        return self.grade.score if self.grade else None


class Status(Struct):
    lastattempt: LastAttempt = msgspec.field(default_factory=LastAttempt)
    previousattempts: list[Attempt] = []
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


class Dates(Struct):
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


class Config(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class Assignment(Struct):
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
    configs: list[Config] = []


class Course(Struct):
    assignments: list[Assignment]


class Courses(Struct):
    courses: list[Course]


class Module(Struct):
    course: int
    advancedgrading: list[dict[str, str | None]] = []


class ModuleReply(Struct):
    cm: Module


class Upload(Struct):
    itemid: int = 0
    error: str = ""


class Fault(Struct):
    errorcode: str
    message: str = ""
    error: str = ""
