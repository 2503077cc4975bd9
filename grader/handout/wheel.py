"""The engine as a wheel, made from the installed package, so that no index is asked for it."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

import grader
from grader.explain import builtin_templates
from grader.handout.archive import zipped

DISTRIBUTION = "gabarito"
_SAMPLE = "grader/templates/new/"
_WHEEL = "Wheel-Version: 1.0\nGenerator: gabarito\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def engine_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content; the same installed files give the same bytes."""
    files = _files(Path(grader.__file__).parent, "grader")
    files |= _files(builtin_templates(), "grader/templates")
    # The sample of `grader new` has a solution, and an assignment may have been made from it.
    files = {name: data for name, data in files.items() if not name.startswith(_SAMPLE)}
    installed = metadata.distribution(DISTRIBUTION)
    lines = {name: f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()}
    # pip keeps an installed copy of the same version, so the version must follow the content.
    content = hashlib.sha256("\n".join(sorted(lines.values())).encode()).hexdigest()
    version = f"{grader.__version__}+e{content[:8]}"
    info = f"{DISTRIBUTION}-{version}.dist-info"
    for name, text in {
        "METADATA": _metadata(installed, version),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
    }.items():
        data = files[f"{info}/{name}"] = text.encode()
        lines[name] = f"{info}/{name},sha256={_hash(data)},{len(data)}"
    files[f"{info}/RECORD"] = "\n".join([*sorted(lines.values()), f"{info}/RECORD,,\n"]).encode()
    return f"{DISTRIBUTION}-{version}-py3-none-any.whl", zipped(files)


def _files(folder: Path, prefix: str) -> dict[str, bytes]:
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        f"{prefix}/{name.as_posix()}": path.read_bytes()
        for name, path in paths.items()
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


def _metadata(installed: metadata.Distribution, version: str) -> str:
    fields = [("Metadata-Version", "2.1"), ("Name", DISTRIBUTION), ("Version", version)]
    for field in ("Summary", "Requires-Python", "Requires-Dist", "Provides-Extra"):
        fields += [(field, value) for value in installed.metadata.get_all(field, [])]
    return "".join(f"{field}: {value}\n" for field, value in fields)


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
