"""The engine as a wheel, made from the installed package, so that no index is asked for it."""

import base64
import hashlib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import grader
from grader.explain import builtin_templates
from grader.handout import students_half
from grader.handout.archive import zipped
from grader.handout.requirements import DISTRIBUTION, with_least_version
from grader.i18n import Language
from grader.i18n.language import PACKAGE

_SAMPLE = "templates/new/"
_WHEEL = "Wheel-Version: 1.0\nGenerator: gabarito\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# With no plug-in for pytest: the handout's `pytest.ini` names the one that it needs.
_STUDENTS_ENTRY_POINTS = "[console_scripts]\ngrader = grader.cli:main\n"


def engine_wheel() -> tuple[str, bytes]:
    """All of Gabarito, for a machine that grades. Returns the wheel's file name and content."""
    # The sample of `grader new` has a solution, and an assignment may have been made from it.
    files = {name: data for name, data in _installed().items() if not name.startswith(_SAMPLE)}
    installed = metadata.distribution(DISTRIBUTION)
    requirements = [line for line in installed.requires or () if "extra ==" not in line]
    return _wheel(files, requirements, installed.read_text("entry_points.txt") or "")


def students_wheel() -> tuple[str, bytes]:
    """Only what a self-check needs. Returns the wheel's file name and content."""
    files = {name: data for name, data in _installed().items() if students_half.is_students(name)}
    for catalogue in PACKAGE.glob("locale/*.po"):
        files[f"locale/{catalogue.stem}.json"] = Language.load(catalogue.stem).compiled()
    requirements = map(with_least_version, students_half.DISTRIBUTIONS)
    return _wheel(files, requirements, _STUDENTS_ENTRY_POINTS)


def _installed() -> dict[str, bytes]:
    """Every file, by its path inside the package."""
    return _files(PACKAGE, "") | _files(builtin_templates(), "templates/")


def _wheel(
    package: dict[str, bytes], requirements: Iterable[str], entry_points: str
) -> tuple[str, bytes]:
    """The same files give the same bytes."""
    files = {f"grader/{name}": data for name, data in package.items()}
    lines = {name: f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()}
    # pip keeps an installed copy of the same version, so the version must follow the content.
    content = hashlib.sha256("\n".join(sorted(lines.values())).encode()).hexdigest()
    version = f"{grader.__version__}+e{content[:8]}"
    info = f"{DISTRIBUTION}-{version}.dist-info"
    for name, text in {
        "METADATA": _metadata(version, requirements),
        "WHEEL": _WHEEL,
        "entry_points.txt": entry_points,
    }.items():
        data = files[f"{info}/{name}"] = text.encode()
        lines[name] = f"{info}/{name},sha256={_hash(data)},{len(data)}"
    files[f"{info}/RECORD"] = "\n".join([*sorted(lines.values()), f"{info}/RECORD,,\n"]).encode()
    return f"{DISTRIBUTION}-{version}-py3-none-any.whl", zipped(files)


def _files(folder: Path, prefix: str) -> dict[str, bytes]:
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        f"{prefix}{name.as_posix()}": path.read_bytes()
        for name, path in paths.items()
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


def _metadata(version: str, requirements: Iterable[str]) -> str:
    installed = metadata.metadata(DISTRIBUTION)
    fields = [("Metadata-Version", "2.1"), ("Name", DISTRIBUTION), ("Version", version)]
    fields += [(field, installed[field]) for field in ("Summary", "Requires-Python")]
    fields += [("Requires-Dist", requirement) for requirement in requirements]
    return "".join(f"{field}: {value}\n" for field, value in fields)


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
