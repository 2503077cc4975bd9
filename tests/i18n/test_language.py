import pytest

from grader.i18n import Language
from grader.i18n.update import update_catalogue
from grader.model import GraderError, Message, msg

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'
LINE = msg("Line {line}", line=3)


def course_with(tmp_path, entries, locale="pt_BR", **saved):
    (tmp_path / "locale").mkdir(exist_ok=True)
    saved.setdefault("encoding", "utf-8")
    (tmp_path / "locale" / f"{locale}.po").write_text(HEADER + entries, **saved)
    return Language.load(locale, tmp_path)


@pytest.mark.parametrize("lang", ["pt-BR", "pt_BR", "pt-br", "pt", "PT"])
def test_portuguese_by_any_spelling(lang):
    language = Language.load(lang)
    assert (language.code, language(LINE)) == ("pt-BR", "Linha 3")
    assert [language.number(n) for n in (2.5, 10, 2 / 3, -0.001)] == ["2,5", "10", "0,67", "0"]


@pytest.mark.parametrize("lang", [None, "en", "en-GB"])
def test_english_needs_no_catalogue(lang):
    language = Language.load(lang)
    assert (language(LINE), language.number(2.5)) == ("Line 3", "2.5")


@pytest.mark.parametrize(
    ("lang", "message"), [("es", "en, pt-BR"), ("../x", "not a language"), ("zz", "not a language")]
)
def test_an_unknown_language_is_refused(lang, message):
    with pytest.raises(GraderError, match=message):
        Language.load(lang)


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig"}, {"newline": "\r\n"}])
def test_a_courses_catalogue_wins_however_it_was_saved(tmp_path, saved):
    entries = 'msgid "Line {line}"\nmsgstr "Nº {line}"\n\nmsgid "$x^{a}$"\nmsgstr ""\n"é $x^{b}$"'
    language = course_with(tmp_path, entries, **saved)
    assert language(LINE) == "Nº 3"
    assert language(Message("$x^{a}$")) == "é $x^{b}$"


@pytest.mark.parametrize(
    "bad", ["", " ", "{linha}", "sem", "{line", "{line:d}", "{line.real}", "{line!r}", "{line} {}"]
)
def test_a_bad_translation_gives_way_to_ours(tmp_path, bad):
    assert course_with(tmp_path, f'msgid "Line {{line}}"\nmsgstr "{bad}"')(LINE) == "Linha 3"


def test_a_fuzzy_translation_is_not_used(tmp_path):
    assert course_with(tmp_path, '#, fuzzy\nmsgid "Hat"\nmsgstr "Gato"').text("Hat") == "Hat"


def test_a_course_can_add_a_language(tmp_path):
    language = course_with(tmp_path, 'msgid "Hat"\nmsgstr "Hut"', "de")
    assert (language.text("Hat"), language(LINE), language.number(0.5)) == ("Hut", "Line 3", "0,5")


def test_a_file_that_is_no_catalogue_is_named(tmp_path):
    with pytest.raises(GraderError, match=r"pt_BR\.po, line 7"):
        course_with(tmp_path, 'msgid "a"\nmsgstr "b"\nstray words')
    with pytest.raises(GraderError, match="UTF-8"):
        course_with(tmp_path, 'msgid "a"\nmsgstr "é"', encoding="cp1252")


def test_an_update_loses_no_translation(tmp_path):
    path, old = tmp_path / "locale/pt_BR.po", "Return the projection of y."
    course_with(tmp_path, f'msgid "{old}"\nmsgstr "Projete."\n\nmsgid "Hat"\nmsgstr "Chapéu"')
    reworded = old.replace("y.", "y on X.")
    assert update_catalogue(path, "pt_BR", [reworded]).untranslated == [reworded]
    assert "Projete." in path.read_text("utf-8")
    assert update_catalogue(path, "pt_BR", [reworded, "Hat"]).untranslated == [reworded]
    assert Language.load("pt", tmp_path).text("Hat") == "Chapéu"
    before = path.read_bytes()
    update_catalogue(path, "pt_BR", [reworded, "Hat"])
    assert path.read_bytes() == before
