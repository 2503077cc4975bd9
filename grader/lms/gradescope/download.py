"""Gradescope's export of submissions: whose each folder is."""

from contextlib import suppress
from datetime import UTC
from typing import Any

from msgspec.structs import replace

from grader.lms.bundles import Bundle, SourceListing, plain_bundles
from grader.model import MIB, GraderError, Student
from grader.program import names, sources
from grader.program.records import Entry
from grader.program.text import decode
from grader.rosters import Calendar

_METADATA = "submission_metadata.yml"
_LARGEST_METADATA = 256 * MIB


def recognise(listing: SourceListing) -> list[Bundle]:
    """From the `submission_metadata.yml` that lies beside the submissions."""
    index = next((entry for entry in listing.entries if entry.path == _METADATA), None)
    if index is None:
        return []
    metadata = _metadata(index)
    work = [entry for entry in listing.entries if entry is not index]
    bundles = {bundle.students[0].key: bundle for bundle in plain_bundles(work)}
    for name, facts in metadata.items():
        # A submission of one file may be listed under that file's name.
        folder = name if name in bundles else names.stem(name)
        if not isinstance(facts, dict):
            continue
        bundle = bundles.setdefault(folder, Bundle([Student(key=folder)]))
        people = [_submitter(p) for p in facts.get(":submitters") or [] if isinstance(p, dict)]
        # The folder's number changes with each resubmission, so it is the last resort for a key.
        team = [replace(p, key=p.key or folder, group=folder * (len(people) > 1)) for p in people]
        bundle.students = team or bundle.students
        bundle.named_by_lms = any(person.key for person in people)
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
