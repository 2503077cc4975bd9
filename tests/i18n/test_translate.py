import re

from support import make_course

from grader.cli import main
from grader.i18n import Language
from grader.model import Message

SPEC = r'''"""Doubling"""
from grader import case, msg, task

def even(got, x):
    return msg("Not twice {x}.", x=x) if got != 2 * x else got > 0 or "It is not positive."

@task(points=1, examples=[case("small", x=1)], check=even)
def double(x):
    r"""Return $\frac{4x}{2}$.

    Say "100%" of it.
    """
'''
HIDDEN = '''
from grader import case, hidden, mistake

@hidden("double")
def large(rng):
    """Secret description."""
    yield case("secret label", x=int(rng.integers(5, 99)))

@mistake("double", hint="Secret hint.")
def triples(x):
    return 3 * x
'''


def translate(course, lang):
    assert main(["translate", "twice", "--lang", lang, "--course", str(course.root)]) == 0


def doubling(tmp_path):
    solution = "def double(x):\n    return 2 * x\n"
    return make_course(tmp_path, "twice", spec=SPEC, solution=solution, hidden=HIDDEN)


def test_secret_texts_stay_out_of_the_public_catalogue(tmp_path):
    course = doubling(tmp_path)
    translate(course, "pt-br")
    public = (course.public("twice") / "locale/pt_BR.po").read_text("utf-8")
    secret = (course.secret("twice") / "locale/pt_BR.po").read_text("utf-8")
    for text in ("Doubling", "small", "Not twice {x}.", "It is not positive."):
        assert f'msgid "{text}"' in public
    assert "secret" not in public.lower() and "Fix this first" not in public
    assert len(re.findall('msgid "[Ss]ecret', secret)) == 3


def test_translations_are_used_and_kept_and_a_bad_one_is_reported(tmp_path, capsys):
    course = doubling(tmp_path)
    translate(course, "es")
    path = course.public("twice") / "locale/es.po"
    filled = re.sub(r'msgstr ""\n(?!")', 'msgstr "hecho"\n', path.read_text("utf-8"))
    path.write_text(filled, "utf-8")
    translate(course, "es")
    assert "differ from those of: Not twice {x}." in capsys.readouterr().out
    language = Language.load("es", course.public("twice"))
    assert language.text('Return $\\frac{4x}{2}$.\n\nSay "100%" of it.') == "hecho"
    assert language.text("Fix this first") == "hecho"


def test_a_scenarios_labels_and_assertions_are_translated(tmp_path):
    course = doubling(tmp_path)
    scenario = """
from grader import observe, scenario
@scenario("double")
def twice(student, rng):
    observe("the double", student.double(2))
    assert student.double(0) == 0, "Zero stays zero."
"""
    (course.secret("twice") / "hidden.py").write_text(scenario)
    translate(course, "pt-BR")
    catalogue = (course.secret("twice") / "locale/pt_BR.po").read_text("utf-8")
    assert 'msgid "the double"' in catalogue and 'msgid "Zero stays zero."' in catalogue
    language = Language("pt_BR", ({"the double": "o dobro", "Off.": "Errado."},))
    assert language(Message("Off.", label="the double")) == "o dobro: Errado."
