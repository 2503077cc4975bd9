"""Write an assignment's two catalogues: one that goes in the handout, and one that never does."""

from collections.abc import Sequence
from pathlib import Path

from grader.i18n.extract import assignment_texts, author_texts
from grader.i18n.language import ENGLISH, PACKAGE, catalogue_path, our_messages
from grader.i18n.update import Progress, update_catalogue
from grader.model import Assignment, Generator, Mistake


def update_public(folder: Path, locale: str, assignment: Assignment, source: str) -> Progress:
    """For a language that we do not ship, this also holds our own messages."""
    texts, messages = assignment_texts(assignment), author_texts(source)
    if locale != ENGLISH and not catalogue_path(PACKAGE, locale).exists():
        messages += our_messages()
    return update_catalogue(
        catalogue_path(folder, locale), locale, texts + messages, templates=messages
    )


def update_secret(
    folder: Path,
    locale: str,
    generators: Sequence[Generator],
    mistakes: Sequence[Mistake],
    source: str,
) -> Progress:
    texts = [group.description for group in generators] + [mistake.hint for mistake in mistakes]
    messages = author_texts(source)
    return update_catalogue(
        catalogue_path(folder, locale), locale, texts + messages, templates=messages
    )
