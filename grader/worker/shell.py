"""The IPython shell that gives magics, `display` and `!commands` their notebook meaning."""

import base64
import re
import subprocess
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from grader.worker.capture import capture

_INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|apt|apt-get|uv)\b.*\b(install|add)\b")


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **options: Any) -> None:
        if image := data.get("image/png"):
            capture.image(base64.b64decode(image) if isinstance(image, str) else image)
        elif "text/plain" in data:
            capture.write("text", data["text/plain"])

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    on_install: Callable[[str], None]

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def showtraceback(self, *args: Any, **options: Any) -> None:
        """Magics catch their code's error and show it; to us it is the statement's failure."""
        if error := sys.exception():
            raise error

    def hold(self) -> Any:
        """With `release`, this is `%%capture name` for a cell run statement by statement."""
        self._held = capture_output()
        return self._held.__enter__()

    def release(self) -> None:
        self._held.__exit__(None, None, None)

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, command: str) -> None:
        if not self._installs(command):
            subprocess.run(self.var_expand(command, depth=1), shell=True, check=False)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return [] if self._installs(cmd) else super().getoutput(cmd, split, depth + 1)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if self._installs(f"{magic_name} {line}") or "autoreload" in f"{magic_name} {line}":
            return None
        if magic_name in ("matplotlib", "aimport"):
            return None
        return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh") and self._installs(cell):
            return None
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def _installs(self, command: str) -> bool:
        if found := _INSTALLS.search(command[:1000]):
            self.on_install(command)
        return bool(found)


def _once(magic_name: str, line: str) -> str:
    """`%timeit` repeats for seconds on purpose, which would spend the submission's CPU limit."""
    if magic_name != "timeit":
        return line
    return "-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)*", "", line)


def _figure_png(figure: Any) -> bytes | None:
    from grader.worker import backend

    backend.record(figure)
    return backend.png(figure) if capture.wants_images else None


def make_shell(module: ModuleType) -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    names = dict(vars(module))
    streams = sys.stdout, sys.stderr
    shell: Any = Shell.instance(config=config, user_module=module, display_pub_class=_Publisher)
    sys.stdout, sys.stderr = streams
    vars(module).pop("open", None)  # IPython's own would bypass the redirection of data paths.
    vars(module).update(names)
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    png = shell.display_formatter.formatters["image/png"]
    png.for_type_by_name("matplotlib.figure", "Figure", _figure_png)
    return shell  # type: ignore[no-any-return]
