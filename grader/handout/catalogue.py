"""The handout's catalogue: the translations of public texts, and of no others."""

import io

from grader.i18n import Language, catalogue_path
from grader.i18n.extract import author_texts
from grader.i18n.language import PACKAGE, read_catalogue
from grader.model import Assignment


def public_catalogue(assignment: Assignment, spec: str, language: Language) -> bytes:
    """Chosen by what is public, not by file: a hint may have been translated in the wrong one."""
    from babel.messages import Catalog
    from babel.messages.pofile import write_po

    outline = assignment.outline
    texts = {outline.title, outline.intro, *assignment.literals, *author_texts(spec)}
    for task in assignment.tasks:
        texts |= {task.outline.statement, *task.outline.items.values()}
        texts |= {example.label for example in task.examples}
    # A course may reword our messages, or translate them into a language that we do not ship.
    complete = catalogue_path(PACKAGE, "pt_BR")
    texts |= {str(entry.id) for entry in read_catalogue(complete, complete.read_bytes())}
    shipped = catalogue_path(PACKAGE, language.locale).exists()
    ours = Language.load(language.locale) if shipped else Language()
    catalogue = Catalog()
    for text in sorted(texts):
        if text and language.text(text) != ours.text(text):
            catalogue.add(text, language.text(text))
    buffer = io.BytesIO()
    write_po(buffer, catalogue, omit_header=True)  # The header holds the time.
    return b'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n' + buffer.getvalue()
