"""Loading `spec.py` and `hidden.py`: what comes out, and the one message for each slip."""

import pickle

import cloudpickle
import numpy as np
import pytest

from grader.checks import calibrate
from grader.model import AssignmentError
from grader.spec import case, load_hidden, load_spec, ordered

IMPORTS = (
    "import numpy as np, scipy.linalg; from grader import Limits, case, choice, close, hidden,"
    " mistake, plot, task, true_false, variable, written\n"
)
SPEC = f'''"""Título

    An intro.
    """
{IMPORTS}
SETUP = """
    from grader import student_seed
    seed = student_seed(STUDENT_ID)
"""
LIMITS = Limits(call_cpu=5)
SMALL = 1e-8

def positive(got, X):
    return bool(got > SMALL * len(X)) or "It must be positive."

@task(points=2, examples=[case("one", y=[1], X=np.eye(1))], check=positive)
def first(X: np.ndarray, y: list, tol=SMALL) -> float:
    r"""Find $\\beta$.

    More.
    """

@task(points=1, uses=[first], forbid=[np.linalg.pinv, scipy.linalg.null_space, "sklearn", scipy])
def second(A):
    """Again."""
    raise NotImplementedError

height = variable(points=1, statement="""How
    tall?""")
block = true_false(points=1, statement="Judge.", items={{"a": "One.", "b": "Two."}})
which = choice(points=1, statement="Pick.", options={{"a": "One.", "b": "Two."}})
why = written(points=1.5, statement="Why?")
figure = plot(points=1, statement="Draw.")
'''


@pytest.fixture(scope="module")
def assignment():
    return load_spec("demo", SPEC, "spec.py")


def test_a_spec_becomes_an_outline_and_starters(assignment):
    outline = assignment.outline
    assert (outline.title, outline.intro, outline.points) == ("Título", "An intro.", 8.5)
    assert {task.name: task.starter for task in assignment.tasks} == {
        "first": "def first(X: 'np.ndarray', y: list, tol=1e-08) -> float:\n    ...",
        "second": "def second(A):\n    ...",
        "height": "height = ...",
        "block": 'block = {"a": None, "b": None}',
        "which": "which = ...",
        "why": "",
        "figure": "",
    }
    first, second, height, *_ = outline.tasks
    assert (first.statement, height.statement) == ("Find $\\beta$.\n\nMore.", "How\ntall?")
    assert second.forbid == ("numpy.linalg.pinv", "scipy.linalg.null_space", "sklearn", "scipy")
    assert second.uses == ("first",) and height.kind == "variable"
    assert list(assignment.tasks[0].examples[0].arguments) == ["X", "y"]
    assert assignment.personal and assignment.setup.startswith("from grader import student_seed\ns")
    assert assignment.limits.call_cpu == 5 and "It must be positive." in assignment.literals


def test_an_assignment_survives_cloudpickle(assignment):
    check = pickle.loads(cloudpickle.dumps(assignment)).tasks[0].check
    arguments = {"X": np.eye(2)}
    found = check.compare(-1, calibrate(check, 1.0, arguments), arguments)
    assert str(found.message) == "It must be positive."


def stub(settings="points=1", signature="f(x)", body='"""Do it."""'):
    return f"@task({settings})\ndef {signature}:\n    {body}\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = (", "line 2: SyntaxError"),
        ("def f():\n    return 1 / 0\nf()", "line 3: ZeroDivisionError"),
        ("raise SystemExit(3)", "line 2: SystemExit"),
        ("x = 1", "there is no task"),
        ("@task\ndef f(x): ...", "line 2: write `@task(points=...)`"),
        ("variable(points=1, statement='s')", "line 2: this task has no name"),
        ("SETUP = 3", "SETUP must be a string"),
        ("LIMITS = Limits(memory='2 GB')", "`memory` in LIMITS"),
        (stub(""), "task `f`: `points` must be a number"),
        (stub("points=-1"), "`points` must be a number"),
        (stub("pionts=1"), "pionts"),
        (stub(body="..."), "statement"),
        (stub(body='"""$\\frac12$"""'), "raw string"),
        (stub(signature="f(x=np.eye(2))"), "plain literal"),
        (stub(signature="total(x)"), "grades.csv"),
        (stub() + stub(), "line 6, task `f`: an earlier task has this name"),
        (stub("points=1, uses=['f']"), "not an earlier function task"),
        (stub("points=1, forbid=['a b']"), "`forbid` takes"),
        (stub("points=1, check=close"), "write `close()`"),
        (stub("points=1, check=3"), "a check must be a function"),
        (stub("points=1, check=close(explain=lambda got, A: 1)"), "asks for `A`"),
        (stub("points=1, examples=[case('c', y=1)]"), "the case 'c' gives `y`"),
        (stub("points=1, examples=[case()]"), "lacks `x`"),
        (stub("points=1, examples=[case(x=(k for k in [1]))]"), "cannot be sent"),
        (stub("points=1, examples=[{'x': 1}]"), "expected a `case(...)`"),
        ("q = choice(points=1, statement='s', options=['x', 'y'])", "a dict by letter"),
        ("q = choice(points=1, statement='s', options={'a': 'x', 'A': 'y'})", "must differ"),
        ("q = true_false(points=1, statement='s', items={'a': 'x'}, blank_penalty=1)", "by_item"),
        ("@hidden('f')\ndef g(rng): ...", "Move this to hidden.py"),
    ],
)
def test_a_broken_spec_gets_one_message_that_names_the_culprit(source, words):
    with pytest.raises(AssignmentError) as raised:
        load_spec("demo", IMPORTS + source, "spec.py")
    assert str(raised.value).startswith("spec.py") and words in str(raised.value)


def test_a_case_is_copied_and_may_omit_only_trailing_defaults(assignment):
    X = np.eye(2)
    made = ordered(assignment.tasks[0], case(tol=0.1, y=1, X=X))
    X[:] = 0
    assert list(made.arguments) == ["X", "y", "tol"] and made.arguments["X"].any()
    with pytest.raises(AssignmentError, match="lacks `y`"):
        ordered(assignment.tasks[0], case(X=X, tol=0.1))


def test_no_group_is_lost_to_a_reused_name_a_stacked_decorator_or_a_helper(assignment):
    source = '''
@hidden("first", weight=2)
@hidden("second")
def tall(rng):
    """Tall ones."""
for name in ["first", "second"]:
    @hidden(name)
    def wide(rng): ...
def add(name):
    @hidden(name)
    def unbound(rng): ...
add("first")
@mistake("height", hint="Add the intercept.")
def slope_only(a): ...
'''
    generators, mistakes = load_hidden(assignment, IMPORTS + source, "hidden.py")
    assert [(g.task, g.name, g.description, g.weight) for g in generators] == [
        ("first", "tall", "Tall ones.", 2),
        ("second", "tall", "Tall ones.", 1),
        ("first", "wide", "", 1),
        ("second", "wide", "", 1),
        ("first", "unbound", "", 1),
    ]
    assert [(m.task, m.name, m.hint) for m in mistakes] == [
        ("height", "slope_only", "Add the intercept.")
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("@hidden('frist')\ndef g(rng): ...", "Did you mean `first`?"),
        ("@hidden\ndef g(rng): ...", "in quotes"),
        ("@hidden('height')\ndef g(rng): ...", "only a function has cases"),
        ("@hidden('first')\ndef g(): ...", "def g(rng)"),
        ("@hidden('first', weight=0)\ndef g(rng): ...", "`weight`"),
        ("@hidden('first')\ndef g(rng): ...\n" * 2, "already has one by this name"),
        ("@mistake('second', hint='h')\ndef g(): ...", "the stub's parameters"),
        ("@mistake('second')\ndef g(A): ...", "`hint` is missing"),
        ("@mistake('why', hint='h')\ndef g(): ...", "cannot have"),
        (stub(), "tasks belong in spec.py"),
    ],
)
def test_a_broken_hidden_file_gets_one_message_that_names_the_culprit(assignment, source, words):
    with pytest.raises(AssignmentError) as raised:
        load_hidden(assignment, IMPORTS + source, "hidden.py")
    assert str(raised.value).startswith("hidden.py, line ") and words in str(raised.value)


def test_a_stub_may_hold_given_code_and_take_any_parameters():
    source = IMPORTS + stub(signature="f(x, *more, tol=2 * 3)", body='"""Do it."""; return x')
    [task] = load_spec("demo", source, "spec.py").tasks
    assert task.starter == "def f(x, *more, tol=6):\n    return x"
    assert task.outline.parameters == ("x",)
