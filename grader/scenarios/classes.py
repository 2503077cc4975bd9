"""Classes in this process that stand for classes in the submission, known only by their names."""

import sys
import types
from contextlib import suppress
from functools import lru_cache
from typing import Any

_UNIMPORTABLE = {  # Such as `builtins.function`.
    f"{cls.__module__}.{cls.__name__}": cls for cls in vars(types).values() if isinstance(cls, type)
}


def real_class(dotted: str) -> type | None:
    """A library's class, if it is loaded here. The name is untrusted, so nothing is imported."""
    module, _, name = dotted.rpartition(".")
    if module.partition(".")[0] in ("__main__", "grader", "_pytest"):
        return None
    found = _UNIMPORTABLE.get(dotted) or getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return found if isinstance(found, type) else None


def short_name(dotted: str) -> str:
    name = dotted.rpartition(".")[2]
    return name if name.isidentifier() else "object"


def is_error(lineage: tuple[str, ...]) -> bool:
    return "builtins.BaseException" in lineage


@lru_cache(maxsize=256)
def error_class(lineage: tuple[str, ...]) -> type[BaseException]:
    """The exception class itself if it is a library's, or else one with its name and ancestors."""
    if not lineage:
        return Exception
    real = real_class(lineage[0])
    if real and issubclass(real, Exception | SystemExit):
        return real
    # Only these two are followed: a KeyboardInterrupt must not end the whole run.
    later = (error_class(lineage[at:]) for at in range(1, len(lineage)))
    bases = tuple(dict.fromkeys(cls for cls in later if cls is not Exception))
    members = {"__getattr__": _attribute, "__str__": lambda error: vars(error).get("_text", "")}
    with suppress(TypeError):  # No class can have these ancestors.
        return type(short_name(lineage[0]), bases or (Exception,), members)
    return Exception


def make_error(lineage: tuple[str, ...], text: str, original: Any) -> BaseException:
    """`original` is the stand-in of the exception that the submission raised."""
    cls = error_class(lineage)
    try:
        error = cls.__new__(cls)  # Its constructor may want arguments that we do not have.
    except TypeError:
        error = Exception()
    error.args = (text.strip("'") if isinstance(error, KeyError) else text,) if text else ()
    vars(error).update(_text=text, _original=original)
    return error


def _attribute(error: BaseException, name: str) -> Any:
    if name.startswith("_") or "_original" not in vars(error):
        raise AttributeError(name)
    return getattr(vars(error)["_original"], name)
