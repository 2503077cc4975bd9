"""Where the class is in a source: inside wrapping folders, in a zip, or just one student."""

from collections.abc import Container
from pathlib import Path

from msgspec.structs import replace

from grader import lms
from grader.lms.base import Lms
from grader.lms.bundles import CROWD, Bundle, Listing, plain_bundles
from grader.model import MIB, GraderError, Limits, Unreadable
from grader.program import archives, names, sources, survey
from grader.program.records import Entry
from grader.program.text import decode, fold
from grader.rosters import Roster

_PLAIN = lms.named("plain")


def bundles_in(
    source: Path, limits: Limits, roster: Roster | None, id: str, notes: list[str]
) -> tuple[Lms, list[Bundle]]:
    keys = roster.members if roster else {}
    itself = [sources.file_entry(str(source), source.name)]
    if source.is_dir():
        entries = sources.list_folder(source, limits)
    elif source.suffix.lower() == ".zip":
        entries = _zip_entries(source, limits)
    else:
        return _recognised(itself, keys)
    if roster:
        own = str(roster.table.path.resolve())
        entries = [entry for entry in entries if entry.location != own]
    levels = [entries]
    while (inner := _unwrapped(levels[-1])) is not None:
        levels.append(inner)
    for level in [*levels, _lone_download(levels[-1], limits)]:
        system, bundles = _recognised(level, keys)
        if system is not _PLAIN:
            return system, bundles
    depths = [plain_bundles(level) for level in levels]
    if roster:  # The level whose names it knows.
        for bundles in depths:
            if any(roster.match(bundle.students[0].key) for bundle in bundles):
                return _PLAIN, bundles
    deepest = [bundle for bundle in depths[-1] if bundle.holds_work]
    if len(deepest) >= CROWD:
        return _PLAIN, depths[-1]
    if not source.is_dir():
        known = roster is not None and roster.match(names.stem(source.name)) is not None
        if entries and (known or _one_students(deepest, id)):
            return _recognised(itself, keys)
        return _PLAIN, depths[-1]
    if len(depths) > 1 and len(deepest) > 1 and not _one_students(deepest, id):
        folder = next(entry.path for entry in entries if "/" in entry.path).partition("/")[0]
        if folder == source.name:  # As unpacking a zip often leaves it.
            return _PLAIN, depths[-1]
        notes.append(
            f"{folder} is the only folder in the source, and was graded as one student. "
            f"If it holds the class, grade {source / folder} instead."
        )
    return _PLAIN, depths[0]


def _recognised(entries: list[Entry], keys: Container[str]) -> tuple[Lms, list[Bundle]]:
    for system in lms.every():
        if bundles := system.recognise(Listing(entries, keys)):
            return system, bundles
    return _PLAIN, plain_bundles(entries)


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
