"""pandas' own indexes, arrays and scalars, each judged as NumPy's nearest."""

import math
import re
from typing import Any

import numpy as np

from grader.values.printer import Printer, Style
from grader.values.variant import Variant
from grader.values.wire import WireError

_IMPORT = "import pandas as pd"


class Indexes(Variant):
    classes = ("pandas.Index",)

    def plain(self, value: Any) -> Any:
        return value.to_numpy() if isinstance(value.dtype, np.dtype) else value.array

    def details(self, value: Any) -> Any:
        return list(value.names), getattr(value, "freqstr", None)

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        names, frequency = details
        if len(names) > 1:
            return pd.MultiIndex.from_tuples(list(plain), names=names)
        index = pd.Index(plain[:], name=names[0], tupleize_cols=False)
        timed = frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)
        return type(index)(index, freq=frequency) if timed else index

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is not Style.EXACT or value.nlevels > 1:
            return printer.other(value)
        printer.imports.add(_IMPORT)
        frequency = f", freq={value.freqstr!r}" if getattr(value, "freqstr", None) else ""
        arguments = f"{printer.show(self.plain(value))}, name={printer.show(value.name)}"
        return f"pd.{type(value).__name__ if frequency else 'Index'}({arguments}{frequency})"


class Categoricals(Variant):
    classes = ("pandas.Categorical",)
    code = "pd.Categorical({plain}, *{details})"
    imports = _IMPORT

    def plain(self, value: Any) -> Any:
        return np.asarray(value)

    def details(self, value: Any) -> Any:
        return value.categories, value.ordered

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        return pd.Categorical(plain, *details)


class ExtensionArrays(Variant):
    """Integers that may be missing, times with a zone, periods and intervals."""

    classes = ("pandas.api.extensions.ExtensionArray",)
    code = "pd.array({plain}, {details})"
    imports = _IMPORT

    def plain(self, value: Any) -> Any:
        # With a value missing, integers would become floats and lose their last digits.
        large = value.dtype.kind in "iu" and value.isna().any() and (abs(value) > 2**53).any()
        return value.to_numpy(object) if large else value.to_numpy()

    def details(self, value: Any) -> str:
        return str(value.dtype)

    def cost(self, plain: Any, details: Any) -> int:
        return int(plain.size) * 16

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        dtype = pd.api.types.pandas_dtype(_setting(details))
        if isinstance(dtype, np.dtype) and dtype.kind in "SUV":
            raise WireError("not one of pandas' dtypes")
        return pd.array(plain, dtype)


class Timestamps(Variant):
    classes = ("pandas.Timestamp", "pandas.Timedelta")

    def plain(self, value: Any) -> Any:
        return np.asarray(value.to_numpy())

    def details(self, value: Any) -> str | None:
        return str(value.tz) if getattr(value, "tz", None) else None

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        if plain.dtype.kind == "m":
            return pd.Timedelta(plain[()])
        time = pd.Timestamp(plain[()])
        return time.tz_localize("UTC").tz_convert(_setting(details)) if details else time

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add(_IMPORT)
        return f"pd.{value!r}"


class Spans(Variant):
    """An Interval or a Period, which is judged by its text."""

    classes = ("pandas.Interval", "pandas.Period")

    def plain(self, value: Any) -> str:
        return str(value)

    def details(self, value: Any) -> Any:
        interval = hasattr(value, "closed")
        return (value.left, value.right, value.closed) if interval else (value.freqstr,)

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        return pd.Interval(*details) if len(details) > 1 else pd.Period(plain, details[0])

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add(_IMPORT)
        if hasattr(value, "closed"):
            return printer.items("pd.Interval(", self.details(value), ")")
        return f"pd.{value!r}"


class Missing(Variant):
    """`pd.NA` and `pd.NaT`, which are judged as NaN."""

    classes = ("pandas._libs.missing.NAType", "pandas._libs.tslibs.nattype.NaTType")

    def plain(self, value: Any) -> float:
        return math.nan

    def details(self, value: Any) -> str:
        return "NaT" if repr(value) == "NaT" else "NA"

    def restored(self, plain: Any, details: Any) -> Any:
        import pandas as pd

        return pd.NaT if details == "NaT" else pd.NA

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add(_IMPORT)
        return f"pd.{self.details(value)}"


def _setting(text: str) -> str:
    """A dtype or a time zone from the wire. pandas reads a `dateutil/PATH` zone from that file."""
    if "dateutil" in text or not re.fullmatch(r"[\w\[\], +:/-]{1,80}", text):
        raise WireError("not a dtype or a time zone")
    return text
