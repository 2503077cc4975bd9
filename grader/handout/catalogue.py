"""The handout's catalogue: the translations of public texts, and of no others."""

import io

from grader.i18n import Language, catalogue_path
from grader.i18n.extract import assignment_texts, author_texts
from grader.i18n.language import PACKAGE, our_messages
from grader.model import Assignment


def public_catalogue(assignment: Assignment, spec: str, language: Language) -> bytes:
    """Chosen by what is public, not by file: a hint may have been translated in the wrong one."""
    from babel.messages import Catalog
    from babel.messages.pofile import write_po

    texts = {*assignment_texts(assignment), *assignment.literals, *author_texts(spec)}
    # A course may reword our messages, or translate them into a language that we do not ship.
    texts.update(our_messages())
    shipped = catalogue_path(PACKAGE, language.locale).exists()
    ours = Language.load(language.locale) if shipped else Language()
    catalogue = Catalog()
    for text in sorted(texts):
        if text and language.text(text) != ours.text(text):
            catalogue.add(text, language.text(text))
    buffer = io.BytesIO()
    write_po(buffer, catalogue, omit_header=True)  # The header holds the time.
    return b'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n' + buffer.getvalue()
