"""Write `spec.py` and `hidden.py`, for a person to read and go on editing."""

import ast
import json
import re
from dataclasses import dataclass, field, replace

from grader.importers.helpers import History
from grader.importers.master import Master, Test
from grader.importers.tasks import Planned
from grader.spec.cell_text import parse_test

_LIMITS = """\
# Seconds of CPU for one test. nbgrader allows a cell 30, and a lower limit ends a hang sooner.
LIMITS = Limits(call_cpu=10)"""
# Their value is never a number, so the scenario need not say what the test is out of.
_NO_CREDIT = re.compile(r"""(\w+\.)*(print|assert\w*|ok_|eq_|show)\(|["']""")


@dataclass
class Written:
    spec: str = ""
    hidden: str = ""
    tests: dict[str, list[Test]] = field(default_factory=dict)  # What each scenario runs, by name.


def written_for(master: Master, tasks: list[Planned], history: History, title: str) -> Written:
    """The two files' text."""
    written = Written()
    public: list[str] = []
    secret: list[str] = []
    for task in tasks:
        _keep_secrets(task, history)
        public.append(_declaration(master, task))
        for name, tests, weight, is_public in _scenarios(task):
            written.tests[name] = [original for original, _ in tests]
            calls = [_call(test, task, history, is_public) for _, test in tests]
            (public if is_public else secret).append(
                _scenario(task, name, weight, calls, is_public)
            )
    origin = f"Imported from the {master.grader} notebook {_plain(master.path.name)}."
    body = "\n\n\n".join(public)
    used = [n for n in ("run_test", "scenario", "tested", "written") if f"{n}(" in body]
    imports = f"from grader import {', '.join(['Landmark', 'Limits', *used])}"
    written.spec = f'"""{_plain(title)}"""\n\n# {origin}\n{imports}\n\n{_LIMITS}\n\n\n{body}\n'
    top = f'"""The hidden tests. {origin}"""\n\nfrom grader import run_test, scenario'
    if master.seeding:
        top += (
            f"\n\n# It runs before each cell of a submission.\nSEEDING = {_short(master.seeding)}"
        )
    written.hidden = "\n\n\n".join([top, *secret]) + "\n"
    return written


def tests_something(text: str) -> bool:
    """Whether it is Python that uses some name, as `assert True` does not."""
    try:
        body = parse_test(text).body
    except (SyntaxError, ValueError):
        return False
    parts = (part for node in body for part in ast.walk(node))
    return any(isinstance(part, ast.Name) and part.id != "print" for part in parts)


def _keep_secrets(task: Planned, history: History) -> None:
    """A visible test that builds on a hidden one cannot be in the spec."""
    for test in task.tests:
        visible = test.visible if test.hidden else test.text
        place = task.question.place
        if tests_something(visible) and history.needs_of(visible, place, public=True).secret:
            test.hidden, test.visible = True, ""


def _declaration(master: Master, task: Planned) -> str:
    settings = [f"points={task.points:.12g}"]
    first = master.cells.index(next(iter(task.question.answers), task.question.place))
    if not any(
        not c.is_code and not c.is_answer and c.source.strip() for c in master.cells[:first]
    ):
        settings.append(f"statement={_short(f'Question `{task.name}`.')}")
    parts = {name: getattr(task.landmark, name) for name in ("id", "above", "below")}
    given = [f"{name}={_short(text)}" for name, text in parts.items() if text]
    settings.append(_called("landmark=Landmark", given, "    ").lstrip())
    faults = [f"cell {test.cell}: {test.fault}" for test in task.question.tests if test.fault]
    notes = "".join(f"# For a person to mark. In {_plain(fault)}\n" for fault in faults)
    kind = "tested" if task.tests else "written"
    return ("" if task.tests else notes) + _called(f"{task.name} = {kind}", settings, "")


def _scenarios(task: Planned) -> list[tuple[str, list[tuple[Test, Test]], float, bool]]:
    """Each one's name, its tests (as read, and as run), its weight, and whether it is public."""
    together = task.question.all_or_nothing and len(task.tests) > 1
    found = []
    for number, test in enumerate(task.tests, 1):
        name = f"{task.name}_test" + (f"_{number}" if len(task.tests) > 1 else "")
        if test.visible and tests_something(test.visible):
            visible = replace(test, text=test.visible, may_give_points=False)
            found.append((f"{name}_visible", [(test, visible)], 0.0, True))
        if not (together and test.hidden):
            found.append((name, [(test, test)], 0 if together else test.points, not test.hidden))
    if together:
        found.append((f"{task.name}_tests", [(t, t) for t in task.tests], task.points, False))
    return found


def _scenario(task: Planned, name: str, weight: float, calls: list[str], public: bool) -> str:
    description = "The tests that you were given." if public else "Hidden tests."
    return "\n".join(
        [
            f'@scenario("{task.name}", weight={weight:.12g})',
            f"def {name}(student, rng):",
            f'    """{description}"""',
            *calls,
        ]
    )


def _call(test: Test, task: Planned, history: History, public: bool) -> str:
    helpers, shared, _ = history.needs_of(test.text, task.question.place, public=public)
    arguments = ["student", _block(test.text)]
    if helpers:
        arguments.append(f"helpers={_block(helpers)}")
    if shared:
        arguments.append(f"shared={json.dumps(shared, ensure_ascii=False)}")
    if test.shows is not None:
        arguments.append(f"shows={_short(test.shows.strip())}")
    last = parse_test(test.text).body[-1]
    has_value = isinstance(last, ast.Expr) and not _NO_CREDIT.match(ast.unparse(last))
    if test.may_give_points and test.points and has_value:
        arguments.append(f"out_of={test.points:.12g}")
    if test.hint:
        arguments.append(f"hint={_short(test.hint)}")
    return _called("run_test", arguments, "    ")


def _called(function: str, arguments: list[str], indent: str) -> str:
    line = f"{indent}{function}({', '.join(arguments)})"
    if len(line) <= 100 and "\n" not in line:
        return line
    lines = "".join(f"{indent}    {argument},\n" for argument in arguments)
    return f"{indent}{function}(\n{lines}{indent})"


def _block(code: str) -> str:
    """A literal in which the code reads as it does in a cell."""
    code = code.strip("\n").rstrip()
    quotes = next((q for q in ('"""', "'''") if q not in code), None)
    if quotes is None or not code.replace("\n", "").replace("\t", "").isprintable():
        return ascii(code)
    return f"r{quotes}\n{code}\n{quotes}"


def _short(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def _plain(text: str) -> str:
    """Fit for a comment or a docstring, whatever it held."""
    return " ".join(re.sub(r'[\\"]', "", text).split()).encode(errors="replace").decode()
