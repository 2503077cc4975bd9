"""Bring a catalogue up to date with the texts in use, losing no translation."""

import io
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from grader.i18n.language import placeholders, read_catalogue
from grader.model import write_whole


@dataclass(frozen=True)
class Progress:
    path: Path
    total: int
    untranslated: list[str]  # Empty or fuzzy.
    mismatched: list[str]  # Their placeholders differ, so they are passed over.


def update_catalogue(
    path: Path,
    locale: str,
    texts: Iterable[str],
    *,
    templates: Collection[str] = (),
    keep_unused: bool = True,
) -> Progress:
    """A reworded text keeps its old translation, marked fuzzy. `templates` have placeholders."""
    catalogue = read_catalogue(path, path.read_bytes()) if path.exists() else _empty(locale)
    catalogue.charset = "utf-8"
    wanted = Catalog()
    for text in filter(str.strip, texts):
        wanted.add(text)
        if text in catalogue.obsolete and text not in catalogue:
            catalogue[text] = catalogue.obsolete.pop(text)
    catalogue.update(wanted, no_fuzzy_matching=not keep_unused, update_creation_date=False)
    catalogue.obsolete = {key: old for key, old in catalogue.obsolete.items() if old.string}
    entries = [entry for entry in catalogue if entry.id]
    for entry in entries:
        # Babel guesses these from a % or LaTeX's braces, and editors then reject good work.
        entry.flags -= {"python-format", "python-brace-format"}
        if not entry.string:
            entry.flags.discard("fuzzy")
    content = io.BytesIO()
    write_po(content, catalogue, width=100, no_location=True, ignore_obsolete=not keep_unused)
    write_whole(path, content.getvalue().rstrip() + b"\n")
    done = {
        str(e.id): str(e.string) for e in entries if str(e.string or "").strip() and not e.fuzzy
    }
    return Progress(
        path,
        len(entries),
        [str(entry.id) for entry in entries if entry.id not in done],
        [t for t in done if t in templates and placeholders(t) != placeholders(done[t])],
    )


def _empty(locale: str) -> Catalog:
    return Catalog(
        locale,
        project="Gabarito",
        version="1",
        header_comment="# Translate in msgstr. Keep {placeholders} and maths as they are.",
        msgid_bugs_address=" ",
        last_translator=" ",
        language_team=" ",
        fuzzy=False,
    )
