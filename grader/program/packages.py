"""Make a submission's packages importable, and bring in the answers that live inside them."""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from grader.model import Cell, Program, msg
from grader.program import names, survey
from grader.program.records import SubmittedFile
from grader.program.text import decode

_RELATIVE = re.compile(r"^[ \t]*from +(\.+)[\w.]* +import\b", re.M)


def module_name(path: str, files: Mapping[str, SubmittedFile]) -> str | None:
    """What the module at `path` is imported as, such as `pkg.models.svm`; None if it cannot be.

    Its package reaches up to the outermost folder that some code imports or that is marked as one.
    """
    *folders, name = path.removesuffix(".py").split("/")
    imported = _imported_by(files, (p for p in files if names.is_program(p)))
    dots = max(map(len, _RELATIVE.findall(decode(files[path].content))), default=0)
    parts = [] if name == "__init__" else [name]
    outermost = len(folders) - dots
    for depth in reversed(range(len(folders))):
        if not folders[depth].isidentifier():
            break
        # A folder called like its module is more likely what the student zipped.
        used = folders[depth] in imported and f"{folders[depth]}.py" != names.base(path)
        if used or "/".join([*folders[: depth + 1], "__init__.py"]) in files:
            outermost = min(outermost, depth)
    parts = [*folders[max(outermost, 0) :], *parts]
    return ".".join(parts) if path.endswith(".py") and all(map(str.isidentifier, parts)) else None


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


def places(code: str, files: Mapping[str, SubmittedFile]) -> list[tuple[str, str]]:
    """Where to put the packages that `code` needs, as (place, path), wherever they were kept."""
    found: list[tuple[str, str]] = []
    seen: set[str] = set()
    pending = survey.imported(code)
    while pending := pending - seen:
        seen.add(name := min(pending))
        modules = [path for path in files if path.endswith(".py")]
        own = [path for path in modules if names.base(path) == f"{name}.py"]
        parents = [f"/{path}".partition(f"/{name}/")[0] for path in modules if _under(name, path)]
        if parents:
            parent = (min(parents, key=len) + "/").removeprefix("/")
            own = [path for path in files if path.startswith(f"{parent}{name}/")]
            found += [(path.removeprefix(parent), path) for path in own]
        else:
            found += [(f"{name}.py", path) for path in sorted(own, key=len)[:1]]
        pending |= _imported_by(files, (path for path in own if path.endswith(".py")))
    return found


def _under(folder: str, path: str) -> bool:
    return folder in path.split("/")[:-1]


def _imported_by(files: Mapping[str, SubmittedFile], paths: Iterable[str]) -> set[str]:
    """A notebook's JSON is read as it is: its lines of code each start with a quote."""
    texts = (decode(files[path].content).replace('"', "\n").replace("\\n", "\n") for path in paths)
    return set().union(*map(survey.imported, texts))
