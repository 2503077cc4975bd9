"""The names of `nose.tools`, which does not run on today's Python. Most are `unittest`'s."""

import functools
import re
from collections.abc import Callable
from typing import Any

_SHORT = {"ok_": "assert_true", "eq_": "assert_equal", "assert_": "assert_true"}
_OLD_SPELLINGS = {"equals": "equal", "regexp_matches": "regex", "regexp": "regex", "items": "count"}
_ASSERTIONS = (
    "equal equals not_equal not_equals almost_equal almost_equals not_almost_equal "
    "not_almost_equals true false is is_not is_none is_not_none in not_in is_instance "
    "not_is_instance greater greater_equal less less_equal raises raises_regex raises_regexp "
    "warns warns_regex regex not_regex regexp_matches count_equal items_equal dict_equal "
    "list_equal set_equal tuple_equal sequence_equal multi_line_equal logs"
)
__all__ = ["raises", *_SHORT, *(f"assert_{name}" for name in _ASSERTIONS.split())]


def raises(*errors: type[BaseException]) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Decorate a test that must raise one of `errors`: `@raises(ValueError)`."""

    def decorate(test: Callable[..., Any]) -> Callable[..., None]:
        return functools.wraps(test)(functools.partial(__getattr__("assert_raises"), errors, test))

    return decorate


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'nose.tools' has no attribute {name!r}")
    from unittest import TestCase

    name = re.sub(
        "|".join(_OLD_SPELLINGS), lambda old: _OLD_SPELLINGS[old[0]], _SHORT.get(name, name)
    )
    return getattr(TestCase(), re.sub(r"_(\w)", lambda letter: letter[1].upper(), name))
