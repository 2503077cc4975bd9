"""Make a submission's packages importable, and bring in the answers that live inside them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec.structs import replace

from grader.model import Cell, Program, msg
from grader.program import names, survey
from grader.program.records import SubmittedFile
from grader.program.text import decode

_RELATIVE = re.compile(r"^[ \t]*from +(\.+)[\w.]* +import\b", re.M)


class Modules:
    """A submission's files, as Python would import them. Each is searched for imports once."""

    def __init__(self, files: Mapping[str, SubmittedFile]) -> None:
        self._files = files
        self._imports: dict[str, set[str]] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)  # The paths of each `NAME.py`.
        self._parents: dict[str, list[str]] = defaultdict(list)  # Of each folder that holds code.
        for path in (path for path in files if path.endswith(".py")):
            *folders, name = path.split("/")
            self._by_name[name.removesuffix(".py")].append(path)
            for depth, folder in enumerate(folders):
                self._parents[folder].append("".join(f"{outer}/" for outer in folders[:depth]))

    def name_of(self, path: str) -> str:
        """What the module at `path` is imported as, such as `pkg.models.svm`; empty if it cannot.

        Its package reaches up to the outermost folder that code imports or that is marked as one.
        """
        *folders, name = path.removesuffix(".py").split("/")
        dots = max(map(len, _RELATIVE.findall(decode(self._files[path].content))), default=0)
        parts = [] if name == "__init__" else [name]
        outermost = len(folders) - dots
        for depth in reversed(range(len(folders))):
            if not folders[depth].isidentifier():
                break
            # A folder called like its module is more likely what the student zipped.
            used = folders[depth] != name and folders[depth] in self._imported_anywhere
            if used or "/".join([*folders[: depth + 1], "__init__.py"]) in self._files:
                outermost = min(outermost, depth)
        parts = [*folders[max(outermost, 0) :], *parts]
        return ".".join(parts) if path.endswith(".py") and all(map(str.isidentifier, parts)) else ""

    def places(self, code: str) -> list[tuple[str, str]]:
        """Where to put what `code` imports, as (place, path), wherever it was kept."""
        found: list[tuple[str, str]] = []
        known = self._by_name.keys() | self._parents.keys()
        pending = sorted(known & survey.imported(code))
        seen = set(pending)
        for name in pending:
            places = self._places_of(name)
            further = self._imported_by(path for _, path in places if path.endswith(".py"))
            pending += sorted((known & further) - seen)
            seen |= further
            found += places
        return found

    def _places_of(self, name: str) -> list[tuple[str, str]]:
        """The files of the package of this name, or else its module, nearest to the top."""
        if name not in self._parents:
            return [(f"{name}.py", min(self._by_name[name], key=len))]
        parent = min(self._parents[name], key=len)
        package = f"{parent}{name}/"
        return [(p.removeprefix(parent), p) for p in self._files if p.startswith(package)]

    @cached_property
    def _imported_anywhere(self) -> set[str]:
        return self._imported_by(filter(names.is_program, self._files))

    def _imported_by(self, paths: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for path in paths:
            if path not in self._imports:
                # A notebook's JSON is read as it is: its lines of code each start with a quote.
                text = decode(self._files[path].content).replace('"', "\n").replace("\\n", "\n")
                self._imports[path] = survey.imported(text)
            found |= self._imports[path]
        return found


def with_imports(program: Program, homes: Mapping[str, str]) -> Program:
    """`program`, ending with an import of each task from the module that `homes` names."""
    if not homes:
        return program
    lines = "\n".join(f"from {module} import {task}" for task, module in homes.items())
    if program.notebook:
        cells = (*program.cells, Cell("code", lines))
    else:
        cells = (Cell("code", f"{program.cells[0].source}\n\n{lines}".lstrip("\n")),)
    notes = [
        msg("`{task}` was found in the module `{module}`.", task=task, module=module)
        for task, module in homes.items()
    ]
    return replace(program, cells=cells, notes=(*program.notes, *notes))
