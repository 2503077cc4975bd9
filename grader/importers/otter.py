"""otter-grader's master notebooks: questions are blocks of cells, with their settings in YAML."""

import ast
import re
from pathlib import Path
from typing import Any

import yaml

from grader.importers.master import Master, MasterCell, Question, Test, as_solution
from grader.importers.otter_blocks import BOUNDARY, CONFIG, in_blocks
from grader.model import GraderError
from grader.spec.cell_text import parse_test

_TEST_CONFIG = re.compile(
    r"(?is)\A\s*(?:.\s*=\s*)?\"+\s*#\s*BEGIN\s*TEST\s*CONFIG(.*?)\"+;?\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?"
)
_IGNORED_LINES = re.compile(
    r"(?ms)^[ \t]*#\s*BEGIN IGNORE.*?# END IGNORE[ \t]*$\n?|^[^\n]*# IGNORE[ \t]*$\n?"
)
_MARKED = re.compile(r"# ?(BEGIN )?SOLUTION")
_OTTERS_OWN = re.compile(
    r"(?m)^(import otter|grader = otter\.Notebook\(.*\)|grader\.\w+\(.*\))[ \t]*(#.*)?$"
)


def recognises(cells: list[MasterCell]) -> bool:
    return any(cell.kind == "raw" and BOUNDARY.match(cell.source) for cell in in_blocks(cells))


def read(path: Path, cells: list[MasterCell]) -> Master:
    """Raises GraderError, naming the cell, where `otter assign` would refuse its settings too."""
    reader = _Reader(Master(path, "otter-grader"))
    for cell in in_blocks(cells):
        try:
            reader.feed(cell)
        except (yaml.YAMLError, TypeError, ValueError, AttributeError) as error:
            raise GraderError(f"{path}, cell {cell.number}: {error}") from None
    reader.end_question()
    return reader.master


class _Reader:
    def __init__(self, master: Master) -> None:
        self.master = master
        self._config: dict[str, Any] = {}
        self._question: dict[str, Any] | None = None  # The settings of the one that is open.
        self._block = ""
        self._cells: list[MasterCell] = []
        self._tests: list[tuple[Test, float | None]] = []  # With the points that it states.

    def feed(self, cell: MasterCell) -> None:
        boundary = BOUNDARY.match(cell.source) if cell.kind == "raw" else None
        if cell.kind == "raw" and CONFIG.match(cell.source):
            self._configure(_settings(cell.source))
        elif boundary:
            begins, block = boundary[1].upper() == "BEGIN", boundary[2].upper()
            self._block = block if begins else ""
            if block == "QUESTION":
                self.end_question()
                self._question = _settings(cell.source) if begins else None
                self._start = cell.number
        elif self._block == "TESTS":
            self._add_test(cell)
        else:
            self._add_cell(cell)

    def end_question(self) -> None:
        settings, cells, tests = self._question, self._cells, self._tests
        self._question, self._cells, self._tests = None, [], []
        if settings is None:
            return
        if not cells:
            cells = [MasterCell(self._start, "code", "")]
            self.master.cells += cells
        points = settings.get("points")
        for (test, _), share in zip(tests, _shares(points, [own for _, own in tests]), strict=True):
            test.points = share
        question = Question(
            str(settings.get("name", "")),
            [cell for cell in cells if cell.is_answer],
            cells[-1],
            [test for test, _ in tests],
            all_or_nothing=bool(settings.get("all_or_nothing")),
        )
        if settings.get("manual"):
            question.by_hand = float(points) if isinstance(points, int | float) else 1.0
        elif not tests:
            remark = f"question {question.id} has no test and is not manual, so it has no points."
            self.master.remarks.append((self._start, remark))
            return
        self.master.questions.append(question)

    def _configure(self, config: dict[str, Any]) -> None:
        master = self.master
        if (other := config.get("config_file")) and (master.path.parent / other).is_file():
            config = _settings((master.path.parent / other).read_text("utf-8")) | config
        self._config |= config
        master.files = [*map(str, self._config.get("files") or ())]
        master.secret_files = [*map(str, self._config.get("autograder_files") or ())]
        seed, generate = self._config.get("seed"), self._config.get("generate")
        if isinstance(generate, dict) and generate.get("seed") is not None:
            seed = {"variable": generate.get("seed_variable"), "autograder_value": generate["seed"]}
        if isinstance(seed, dict) and seed.get("autograder_value") is not None:
            master.seeding = _seeding(seed.get("variable"), int(seed["autograder_value"]))
        if config.get("plugins"):
            master.remarks.append((0, "its plugins are not run."))

    def _add_cell(self, cell: MasterCell) -> None:
        if cell.is_code:
            had_code = cell.source.strip()
            cell.source = self._students_seed(
                _OTTERS_OWN.sub("", _IGNORED_LINES.sub("", cell.source))
            )
            cell.source = re.sub(r"(?m)# SEED[ \t]*$", "# SOLUTION NO PROMPT", cell.source)
            cell.is_answer = self._block in ("SOLUTION", "PROMPT") or bool(
                _MARKED.search(cell.source)
            )
            if had_code and not cell.source.strip():
                return
        elif self._block == "SOLUTION" and "otter_include" not in cell.metadata.get("tags", ()):
            cell.source, cell.is_answer = as_solution(cell.source), True
        elif self._block == "PROMPT":
            cell.is_answer = True
        self.master.cells.append(cell)
        if self._question is not None:
            self._cells.append(cell)

    def _students_seed(self, source: str) -> str:
        """The master may hold the secret seed."""
        seed = self._config.get("seed")
        if not isinstance(seed, dict) or not seed.get("variable"):
            return source
        line = rf"(?m)^([ \t]*{re.escape(str(seed['variable']))}\s*=(?!=)).*"
        return re.sub(line, rf"\1 {seed.get('student_value')}", source)

    def _add_test(self, cell: MasterCell) -> None:
        if not cell.is_code or not cell.source.strip():
            return
        header = _TEST_CONFIG.match(cell.source)
        config = _settings(header[1]) if header else {}
        text = cell.source[header.end() if header else 0 :]
        hidden = config.get("hidden", re.match(r"(?i)\s*#[^\n]*\bhidden\b", cell.source))
        test = Test(
            cell.number, text, 0, bool(hidden), hint=str(config.get("failure_message") or "")
        )
        style = self._config.get("tests")
        if isinstance(style, dict) and style.get("ok_format") is False:
            test.text = _with_its_call(text)
        else:
            test.shows = cell.shown
        self._tests.append((test, config.get("points")))


def _settings(text: str) -> dict[str, Any]:
    settings = yaml.safe_load(text) or {}
    if not isinstance(settings, dict):
        raise ValueError("its settings are not lines of `name: value`.")
    return settings


def _seeding(variable: str | None, seed: int) -> str:
    if variable:
        return f"{variable} = {seed}"
    return f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"


def _with_its_call(text: str) -> str:
    """otter-grader ignores the cell's own call, and passes globals by the parameters' names."""
    try:
        function, *rest = parse_test(text).body
    except (SyntaxError, ValueError):
        return text
    if not isinstance(function, ast.FunctionDef):
        return text
    names = [parameter.arg for parameter in function.args.args]
    call = f"{function.name}({', '.join('globals()' if n == 'env' else n for n in names)})"
    if [ast.unparse(statement) for statement in rest] == [call]:
        return text
    return "\n".join([*text.split("\n")[: function.end_lineno], "", call])


def _shares(points: Any, stated: list[float | None]) -> list[float]:
    """Each test's points, by otter-grader's rules: those that state none share what is left."""
    if isinstance(points, list):
        if len(points) != len(stated):
            raise ValueError(f"a question lists {len(points)} points for {len(stated)} tests.")
        return [float(each) for each in points]
    if isinstance(points, dict):
        points = points.get("each", 1) * len(stated)
    taken = sum(filter(None, stated))
    left = (0 if taken else 1) if points is None else max(points - taken, 0)
    return [left / stated.count(None) if own is None else float(own) for own in stated]
