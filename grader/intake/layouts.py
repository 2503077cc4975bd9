"""How each kind of source names its files: who each belongs to, and its path in their work."""

import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from grader.intake.dates import Calendar
from grader.model import MIB, GraderError, Student
from grader.program import names, sources
from grader.program.records import Entry, SourceKind
from grader.program.text import decode, nfc

_MOODLE = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<path>.*)", re.S
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_(?:(?P<file>\d+)_)?(?P<path>.+)"
)
_CANVAS_IDS = re.compile(
    r"(?=(?P<late>_(?:LATE|late))?_(?P<id>\d+)_(?:(?P<file>\d+)_|(?=(?:text|link)\.html$))(?P<path>.+))"
)
CROWD = 5  # This many programs side by side are a class, not one student's drafts.
_METADATA = "submission_metadata.yml"
_LARGEST_METADATA = 256 * MIB


@dataclass
class Bundle:
    """The files that a source puts under one id or name."""

    students: list[Student]  # As far as the source alone tells.
    lms: bool = False  # The key is an LMS's id, and not a name that someone chose.
    entries: list[Entry] = field(default_factory=list)
    submitted_at: datetime | None = None
    late: bool | None = None

    def add(self, entry: Entry, path: str) -> None:
        self.entries.append(replace(entry, path=names.safe_path(path)))


def recognise(entries: list[Entry], keys: Container[str]) -> tuple[SourceKind, list[Bundle]]:
    """`keys` are the roster's. What does not follow an LMS's pattern is bundled as if plain."""
    if any(entry.path == _METADATA for entry in entries):
        return "gradescope", _gradescope(entries)
    if any("_assignsubmission_" in entry.path.partition("/")[0] for entry in entries):
        return "moodle", _moodle(entries)
    if bundles := _canvas(entries, keys):
        return "canvas", bundles
    return "plain", plain(entries)


def plain(entries: list[Entry]) -> list[Bundle]:
    bundles: dict[str, Bundle] = {}
    for entry in entries:
        top, is_folder, rest = entry.path.partition("/")
        key = top if is_folder else names.stem(top)
        if key not in bundles:
            bundles[key] = Bundle([Student(key=key, ids=(nfc(key),))])
        bundles[key].add(entry, rest if is_folder else top)
    return [*bundles.values()]


def holds_work(bundle: Bundle) -> bool:
    return any(
        not entry.refusal and (names.is_program(entry.path) or names.is_archive(entry.path))
        for entry in bundle.entries
    )


def _moodle(entries: list[Entry]) -> list[Bundle]:
    bundles: dict[tuple[str, str], Bundle] = {}
    strays = []
    for entry in entries:
        if match := _MOODLE.fullmatch(entry.path):
            name = nfc(match["name"])
            key = match["id"] or name or "_"  # Students who are in no team share one with no id.
            bundle = Bundle([Student(key=key, name=name)], lms=True)
            bundles.setdefault((key, name), bundle).add(entry, match["path"])
        else:
            strays.append(entry)
    return [*bundles.values(), *plain(strays)]


def _canvas(entries: list[Entry], keys: Container[str]) -> list[Bundle]:
    """Nothing, unless the names agree with Canvas's pattern better than chance would."""
    bundles: dict[str, Bundle] = {}
    strays, attachments = [], list[str]()
    for entry in entries:
        name, match = _canvas_match(entry.path, keys)
        if match is None:
            strays.append(entry)
            continue
        student = Student(key=match["id"], name=name)
        bundle = bundles.setdefault(student.key, Bundle([student], lms=True, late=False))
        if bundle.students != [student]:
            return []  # `ana_2027_1_hw.py` and `bia_2027_1_hw.py`: 2027 is nobody's id.
        bundle.late = bundle.late or bool(match["late"])
        bundle.add(entry, match["path"])
        attachments += filter(None, [match["file"]])
    others = plain(strays)
    if not bundles or len(bundles) < sum(map(holds_work, others)):
        return []
    # `list_1_2027001_ana.py` and `list_1_2027002_bia.py` are not one student's two files.
    alike = len({bundle.students[0].name for bundle in bundles.values()}) == 1
    odd = any(len(number) < 3 for number in [*bundles, *attachments]) or any(
        sum(names.is_program(entry.path) for entry in bundle.entries) >= CROWD
        for bundle in bundles.values()
    )
    vouched = any(key in keys or bundle.late for key, bundle in bundles.items())
    return [] if alike and odd and not vouched else [*bundles.values(), *others]


def _canvas_match(path: str, keys: Container[str]) -> tuple[str, re.Match[str] | None]:
    if anonymous := _CANVAS_ANONYMOUS.fullmatch(path):
        return "", anonymous
    # A group's name and a file's may hold numbers too: `team_1_8123_990451_2_b.py`.
    fits = [m for m in _CANVAS_IDS.finditer(path) if re.fullmatch(r"\w*", nfc(path[: m.start()]))]
    if not fits:
        return "", None
    match = max(fits, key=lambda m: (m["id"] in keys, len(m["id"]) > 2 < len(m["file"] or "text")))
    return nfc(path[: match.start()]), match


def _gradescope(entries: list[Entry]) -> list[Bundle]:
    metadata = _metadata(next(entry for entry in entries if entry.path == _METADATA))
    bundles = {b.students[0].key: b for b in plain([e for e in entries if e.path != _METADATA])}
    for folder, facts in metadata.items():
        if not isinstance(facts, dict):
            continue
        bundle = bundles.setdefault(folder, Bundle([Student(key=folder)]))
        people = [_submitter(p) for p in facts.get(":submitters") or [] if isinstance(p, dict)]
        # The folder's number changes with each resubmission, so it is the last resort for a key.
        team = [replace(p, key=p.key or folder, group=folder * (len(people) > 1)) for p in people]
        bundle.students = team or bundle.students
        bundle.lms = any(person.key for person in people)
        created = facts.get(":created_at")
        if created := created.get("utc") if isinstance(created, dict) else created:
            with suppress(GraderError):  # The policy then says that this one has no time.
                bundle.submitted_at = Calendar(UTC).moment(created, folder)
    return [*bundles.values()]


def _submitter(person: dict[str, Any]) -> Student:
    name, sid, email = (
        value.strip() if isinstance(value, str) and value not in ("null", "~") else ""
        for value in map(person.get, (":name", ":sid", ":email"))
    )
    return Student(key=email.lower() or sid, name=name, ids=tuple(filter(None, (sid, email))))


def _metadata(entry: Entry) -> dict[str, Any]:
    import yaml

    # The base loader builds only strings, so ids keep their zeros and Ruby's tags do nothing.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    advice = "Export the submissions from Gradescope again."
    if entry.link or entry.refusal or entry.size > _LARGEST_METADATA:
        raise GraderError(f"{_METADATA} is a link, is locked or is too large. {advice}")
    try:
        tree = yaml.load(decode(sources.fetch(entry)), loader)
    except yaml.YAMLError as error:
        raise GraderError(f"{_METADATA} is damaged. {advice}") from error
    return tree if isinstance(tree, dict) else {}
