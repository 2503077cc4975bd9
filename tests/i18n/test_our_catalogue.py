import ast

from grader.explain import builtin_templates
from grader.i18n import Language
from grader.i18n.extract import engine_texts, message_calls
from grader.i18n.language import PACKAGE, placeholders


def test_every_message_is_translated_with_the_same_placeholders():
    """To mend: run `python -m grader.i18n`, then translate what it lists."""
    (catalogue,) = Language.load("pt-BR").catalogues
    texts = engine_texts(PACKAGE, builtin_templates())
    assert "Fix this first" in texts and "Line {line}" in texts
    assert [text for text in texts if text not in catalogue] == []
    assert [text for text in texts if placeholders(text) != placeholders(catalogue[text])] == []


def test_every_message_is_given_the_values_that_it_names():
    for path in PACKAGE.rglob("*.py"):
        for text, call in message_calls(ast.parse(path.read_bytes())):
            given = {keyword.arg for keyword in call.keywords}
            if None not in given:
                assert {field[0] for field in placeholders(text)} <= given, (path, text)
