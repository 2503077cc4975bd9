"""Where the class is in a source: inside wrapping folders, in a zip, or just one student."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader import lms
from grader.intake import nbgrader
from grader.lms.base import Lms
from grader.lms.bundles import CROWD, Bundle, SourceListing, plain_bundles
from grader.model import MIB, GraderError, Limits, Student, Unreadable
from grader.program import archives, names, sources, survey
from grader.program.records import Entry
from grader.program.text import decode, fold
from grader.rosters import Calendar, Roster

_PLAIN = lms.named("plain")


@dataclass(frozen=True)
class Hints:
    """What is known of a source besides its files."""

    id: str = ""  # The assignment's.
    layout: str | None = None  # "student" or "class", where the instructor has said which it is.
    subfolder: str | None = None  # The assignment's folder within each student's.
    calendar: Calendar = Calendar()


def bundles_in(
    source: Path, limits: Limits, roster: Roster | None, hints: Hints, notes: list[str]
) -> tuple[Lms, list[Bundle]]:
    """The LMS that `source` came from, and each student's files in it."""

    def listing(entries: list[Entry]) -> SourceListing:
        return SourceListing(entries, roster.members if roster else (), hints.calendar, notes)

    itself = [sources.file_entry(str(source), source.name)]
    if source.is_dir():
        entries = sources.list_folder(source, limits)
    elif source.suffix.lower() == ".zip" and hints.layout != "student":
        entries = _zip_entries(source, limits)
    else:
        return _recognised(listing(itself))
    if roster:
        own = str(roster.table.path.resolve())
        entries = [entry for entry in entries if entry.location != own]
    if hints.layout == "student":
        return _PLAIN, [Bundle([Student(key=source.name, ids=(source.name,))], entries=entries)]
    levels = [entries]
    while (inner := _unwrapped(levels[-1])) is not None:
        levels.append(inner)
    depths = [plain_bundles(level) for level in levels]
    if hints.layout == "class":
        return _PLAIN, depths[-1]
    for level in [*levels, _lone_download(levels[-1], limits)]:
        system, bundles = _recognised(listing(level))
        if system is not _PLAIN:
            return system, bundles
    for level in levels:
        name = names.stem(source.name)
        if bundles := nbgrader.recognise(listing(level), name, hints.id, hints.subfolder):
            return _PLAIN, bundles
    if roster:  # The level whose names it knows.
        for bundles in depths:
            if any(roster.match(bundle.students[0].key) for bundle in bundles):
                return _PLAIN, bundles
    deepest = [bundle for bundle in depths[-1] if bundle.holds_work]
    if len(deepest) >= CROWD:
        return _PLAIN, depths[-1]

    # What is left is a few programs, which may be one student's or a small class's.
    if not source.is_dir():
        if entries and roster and roster.match(names.stem(source.name)):
            return _recognised(listing(itself))
        alone = bool(entries) and _one_students(deepest, hints.id)
        notes += _two_readings(source.name, deepest, alone)
        return _recognised(listing(itself)) if alone else (_PLAIN, depths[-1])
    if len(depths) > 1:
        folder = next(entry.path for entry in entries if "/" in entry.path).partition("/")[0]
        # Unpacking a zip often leaves the class in a folder of the same name.
        alone = folder != source.name or _one_students(deepest, hints.id)
        notes += _two_readings(f"{folder}, the only folder in the source,", deepest, alone)
        return _PLAIN, depths[0] if alone else depths[-1]
    return _PLAIN, depths[0]


def _two_readings(what: str, bundles: list[Bundle], alone: bool) -> list[str]:
    if len(bundles) < 2:
        return []
    keys = ", ".join(bundle.students[0].key for bundle in bundles)
    if alone:
        return [f"{what} was graded as one student's. If {keys} are students, pass --layout class."]
    return [f"{what} was graded as a class. If {keys} are one student's, pass --layout student."]


def _recognised(listing: SourceListing) -> tuple[Lms, list[Bundle]]:
    for system in lms.every():
        if bundles := system.recognise(listing):
            return system, bundles
    return _PLAIN, plain_bundles(listing.entries)


def _zip_entries(source: Path, limits: Limits) -> list[Entry]:
    try:
        return sources.list_zip(source, limits)
    except archives.DAMAGE as error:
        raise GraderError(f"{source} is not a whole zip file. Download it again.") from error


def _unwrapped(entries: list[Entry]) -> list[Entry] | None:
    """What is inside the only folder, if there is nothing else but spreadsheets."""
    main = [
        entry.path.partition("/")
        for entry in entries
        if "/" in entry.path or not (entry.refusal or names.is_spreadsheet(entry.path))
    ]
    if len({top for top, _, _ in main}) != 1 or not any(rest for _, _, rest in main):
        return None
    prefix = main[0][0] + "/"
    inside = (replace(entry, path=entry.path.removeprefix(prefix)) for entry in entries)
    return [entry for entry in inside if entry.path]


def _lone_download(entries: list[Entry], limits: Limits) -> list[Entry]:
    """The inside of a zip that lies alone on disk: it may be an LMS's, beside its worksheet."""
    match [entry for entry in entries if not names.is_spreadsheet(entry.path)]:
        case [Entry(member=None, link=False) as lone] if lone.path.lower().endswith(".zip"):
            try:
                inside = sources.list_zip(Path(lone.location), limits)
            except (GraderError, *archives.DAMAGE):
                return []  # Then it is one student's, and is refused as theirs.
            return _unwrapped(inside) or inside
    return []


def _one_students(bundles: list[Bundle], id: str) -> bool:
    """Whether a few files are one student's: one is named as the assignment, or imports another."""
    keys = {bundle.students[0].key for bundle in bundles}
    if len(keys) < 2 or fold(id) in map(fold, keys):
        return True
    for bundle in bundles:
        entry, key = bundle.entries[0], bundle.students[0].key
        if names.stem(entry.path) == key and entry.size < 10 * MIB and not entry.link:
            try:
                text = "" if entry.refusal else decode(sources.fetch(entry))
            except Unreadable:
                continue
            # In a notebook's JSON, a line of code starts after a quote or an escaped newline.
            if survey.imported(text.replace('"', "\n").replace("\\n", "\n")) & (keys - {key}):
                return True
    return False
