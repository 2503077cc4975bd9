"""The handout's catalogue: the translations of public texts, and of no others."""

from grader.i18n import Language
from grader.i18n.extract import assignment_texts, author_texts
from grader.i18n.language import our_messages
from grader.model import Assignment


def public_language(assignment: Assignment, spec: str, language: Language) -> Language:
    """Chosen by what is public, not by file: a hint may have been translated in the wrong one."""
    texts = {*assignment_texts(assignment), *assignment.literals, *author_texts(spec)}
    texts.update(our_messages())
    catalogues = tuple(
        {text: catalogue[text] for text in sorted(texts & catalogue.keys())}
        for catalogue in language.catalogues
    )
    return Language(language.locale, catalogues)
