"""What `import` gives a test cell: our own copy of a library, which no submission can replace."""

import builtins
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.scenarios.link import Link
from grader.scenarios.standins import Submission
from grader.values.packing import AUTHORS_MODULE
from grader.worker import peers

# A test uses these to look at the submission's own files and figures.
_OF_THE_SUBMISSION = ("os", "pathlib", "glob", "shutil", "matplotlib.pyplot", "pylab")


class Imports:
    """Takes the place of `__import__`. The working folder is the assignment's `data/`."""

    def __init__(self, link: Link, built_ins: dict[str, Any]) -> None:
        self._link, self._built_ins = link, built_ins
        self._given: dict[str, ModuleType] = {}

    def __call__(
        self,
        name: str,
        scope: Any = None,
        _: Any = None,
        wanted: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        top, wanted = name.partition(".")[0], tuple(wanted or ())
        if name == "__main__":
            return Submission(self._link)
        if top == "nose":
            return peers.modules()[name if wanted else top]
        paths = [name, top, *(f"{name}.{each}" for each in wanted)]
        if not any(path in _OF_THE_SUBMISSION for path in paths):
            if Path(f"{name}.py").is_file():
                return self._load(name)
            if find_spec(top):
                return builtins.__import__(name, None, None, wanted)
        return self._link.step("lookup", "__import__", about="__import__")(name, None, None, wanted)

    def _load(self, name: str) -> ModuleType:
        """One of the assignment's modules, such as `tests.py`: afresh for each scenario."""
        if name not in self._given:
            module = self._given[name] = ModuleType(AUTHORS_MODULE)
            path = Path(f"{name}.py").resolve()
            vars(module).update(__file__=str(path), __builtins__=self._built_ins)
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return self._given[name]
