"""Modules that notebooks written for other graders import, and that are not installed."""

import sys
from types import ModuleType
from typing import Any


class _Inert:
    """Stands for `otter.Notebook`, whose checks and exports are no part of an answer."""

    def __init__(self, *args: Any, **options: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **options: None


def modules() -> dict[str, ModuleType]:
    """By the name that they are imported under: `modules()["nose.tools"].assert_equal`."""
    import grader.nose_tools as nose_tools

    otter, nose = ModuleType("otter"), ModuleType("nose")
    vars(otter).update(Notebook=_Inert)
    vars(nose).update(tools=nose_tools, __path__=[])
    return {"otter": otter, "nose": nose, "nose.tools": nose_tools}


def install() -> None:
    """Make `import otter` and `from nose.tools import ok_` work in this process."""
    sys.modules.update(modules())
