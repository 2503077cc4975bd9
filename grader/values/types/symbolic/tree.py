"""An expression as inert data, and the ways from and to SymPy's objects. Nothing is worked out."""

import builtins
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from grader.values.base import loaded
from grader.values.types.scalars import MAX_INT_BYTES
from grader.values.wire import WireError

MOST_NODES = 10_000
DEEPEST = 150  # Each level takes up to four of Python's thousand frames.


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# By the names of SymPy's classes. These are what `evaluate` can work out.
CONSTANTS = {
    "Pi": "pi",
    "Exp1": "E",
    "ImaginaryUnit": "I",
    "EulerGamma": "EulerGamma",
    "GoldenRatio": "GoldenRatio",
    "Catalan": "Catalan",
    "Infinity": "oo",
    "NegativeInfinity": "S.NegativeInfinity",
    "ComplexInfinity": "zoo",
    "NaN": "nan",
    "BooleanTrue": "true",
    "BooleanFalse": "false",
    "EmptySet": "EmptySet",
}
RELATIONS = {
    "Equality": "==",
    "Unequality": "!=",
    "StrictLessThan": "<",
    "LessThan": "<=",
    "StrictGreaterThan": ">",
    "GreaterThan": ">=",
}
ELEMENTARY = _names("""
    exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch sinc asin acos atan acot asec
    acsc atan2 asinh acosh atanh acoth re im arg conjugate
""")
SPECIAL = _names("""
    gamma loggamma polygamma beta factorial factorial2 binomial RisingFactorial FallingFactorial
    erf erfc erfi Ei Si Ci LambertW besselj bessely besseli besselk harmonic
""")
KINKED = _names("Abs sign floor ceiling Mod Max Min Heaviside Piecewise KroneckerDelta")
_STRUCTURE = _names("""
    Add Mul Pow Poly Order Sum Product Derivative Subs Indexed IndexedBase Idx Tuple ExprCondPair
    And Or Not Interval Union FiniteSet MatAdd MatMul MatPow Inverse Transpose Adjoint Trace
    Determinant HadamardProduct Identity ZeroMatrix OneMatrix MatrixElement
""")
_WITH_DATA = _names("Rational Float Symbol MatrixSymbol Function Matrix")
EVALUABLE = frozenset({*CONSTANTS, *RELATIONS} | ELEMENTARY | SPECIAL | KINKED | _STRUCTURE)
EVALUABLE |= _WITH_DATA
_BUILDABLE = EVALUABLE | {"Integral", "Limit", "Lambda", "DiracDelta"}  # Fit to be arguments.
# Names as people write them: `x^{(i)}`, `\hat{w}`, `f'`, `P(A|B)`. A bracket opens only after a
# lone letter, `{` or `^`, and closes at once.
_PLAIN_NAME = re.compile(r"(?:[\w\\{}^'*+,-]|(?<!\w\w)(?<=[\w{^])[(\[][\w,|=+-]*[)\]])+")


@dataclass(frozen=True, slots=True)
class Expression:
    """`x + 1` is `Expression("Add", (Expression("Symbol", data="x"), number(1)))`."""

    name: str
    arguments: tuple["Expression", ...] = ()
    data: Any = None  # A symbol's name, a number's digits, a matrix's shape.
    # Symbols are matched by name, also as the keys of a dict.
    assumptions: tuple[tuple[str, bool], ...] = field(default=(), compare=False)

    def nodes(self) -> Iterator["Expression"]:
        """Every subexpression, each after its arguments."""
        for argument in self.arguments:
            yield from argument.nodes()
        yield self


TOO_LARGE = Expression("too large")


class _PastTheLimit(Exception):
    pass


def of(value: Any) -> Expression:
    """The tree of a SymPy object, or TOO_LARGE."""
    if isinstance(value, Expression):
        return value
    left = MOST_NODES  # Counted on the way: shared parts can make a small object a vast tree.

    def convert(value: Any, depth: int) -> Expression:
        nonlocal left
        if (left := left - 1) < 0 or depth > DEEPEST:
            raise _PastTheLimit
        name, arguments, data = _taken_apart(value)
        given = getattr(value, "_assumptions_orig", {}) if name == "Symbol" else {}
        converted = tuple(convert(argument, depth + 1) for argument in arguments)
        return Expression(name, converted, data, tuple(sorted(given.items())))

    try:
        return convert(value, 0)
    except _PastTheLimit:
        return TOO_LARGE


def _taken_apart(value: Any) -> tuple[str, Sequence[Any], Any]:
    import sympy as sp  # Loaded already, since `value` is its.

    if isinstance(value, sp.MatrixBase):
        if value.rows * value.cols > MOST_NODES:
            raise _PastTheLimit
        return "Matrix", list(value), (value.rows, value.cols, not isinstance(value, sp.Basic))
    if isinstance(value, sp.Rational):
        return "Rational", (), (_short(value.p), _short(value.q))
    if isinstance(value, sp.Float):
        negative, mantissa, exponent, _ = value._mpf_
        return "Float", (), (_short((-1) ** negative * mantissa), _short(exponent), value._prec)
    if isinstance(value, sp.Symbol):
        return "Symbol", (), value.name
    if isinstance(value, sp.MatrixSymbol):
        return "MatrixSymbol", value.shape, value.name
    if isinstance(value, sp.core.function.AppliedUndef):
        return "Function", value.args, value.name
    name = type(value).__name__
    arguments = value.args if isinstance(value, sp.Basic) else ()
    return f"{name}'" if name in _WITH_DATA else name[:80], arguments, None


def _short(whole: int) -> int:
    if int(whole).bit_length() >= 8 * MAX_INT_BYTES - 1:
        raise _PastTheLimit
    return int(whole)


def flattened(expression: Expression) -> tuple[Any, ...]:
    """One record for each node, since the wire takes nothing as deep as an expression can be."""
    return tuple(
        (node.name, len(node.arguments), node.data, node.assumptions) for node in expression.nodes()
    )


def unflattened(records: Sequence[Any]) -> Expression:
    """The expression that `flattened` made `records` from. They may be hostile."""
    if len(records) > MOST_NODES:
        return TOO_LARGE
    stack: list[tuple[Expression, int]] = []  # With its depth.
    for name, count, data, assumptions in records:
        if not (0 <= count <= len(stack) and _well_formed(name, count, data, assumptions)):
            raise WireError("not an expression")
        taken = [stack.pop() for _ in range(count)][::-1]
        depth = max((depth + 1 for _, depth in taken), default=0)
        if depth > DEEPEST:
            return TOO_LARGE
        stack.append((Expression(name, tuple(part for part, _ in taken), data, assumptions), depth))
    [(expression, _)] = stack
    return expression


def _well_formed(name: Any, count: int, data: Any, assumptions: Any) -> bool:
    if type(name) is not str or len(name) > 81 or type(assumptions) is not tuple:
        return False
    if any(type(pair) is not tuple or [*map(type, pair)] != [str, bool] for pair in assumptions):
        return False
    types = list(map(type, data)) if type(data) is tuple else type(data)
    match name:
        case "Rational":
            return types == [int, int] and data[1] > 0 and not count
        case "Float":
            return types == [int, int, int] and 0 < data[2] <= 8 * MAX_INT_BYTES and not count
        case "Matrix":
            sides = types == [int, int, bool] and 0 <= min(data[:2]) <= max(data[:2]) <= MOST_NODES
            return sides and count == data[0] * data[1]
        case "Symbol" | "MatrixSymbol" | "Function":
            counted = {"Symbol": 0, "MatrixSymbol": 2}.get(name, count)
            return types is str and len(data) <= 200 and count == counted
    return data is None


def number(value: Any) -> Expression:
    """The tree of an integer, a fraction or a finite float."""
    if isinstance(value, Rational):
        return Expression("Rational", data=(int(value.numerator), int(value.denominator)))
    mantissa, exponent = math.frexp(value)
    return Expression("Float", data=(int(mantissa * 2**53), exponent - 53, 53))


def from_answer(value: Any) -> Expression | None:
    """The tree of an expression, a number, or a list or array of them; None of anything else."""
    if isinstance(value, (Expression, loaded("sympy.Basic"), loaded("sympy.MatrixBase"))):
        return of(value)
    if isinstance(value, Rational | float) and not isinstance(value, bool):
        return number(value) if isinstance(value, Rational) or math.isfinite(value) else None
    if isinstance(value, np.ndarray) and value.dtype.kind in "iufO" and value.size <= MOST_NODES:
        return from_answer(value.tolist())
    if not isinstance(value, list | tuple) or not value:
        return None
    rows = [row if isinstance(row, list | tuple) else [row] for row in value]
    if len(set(map(len, rows))) > 1 or len(rows) * len(rows[0]) > MOST_NODES:
        return None
    flat = [entry for row in rows for entry in row]
    if any(isinstance(entry, list | tuple | np.ndarray) for entry in flat):
        return None
    entries = tuple(filter(None, map(from_answer, flat)))
    matrix = Expression("Matrix", entries, (len(rows), len(rows[0]), True))
    return unflattened(flattened(matrix)) if len(entries) == len(flat) else None


def simplest(expression: Expression) -> Any:
    """Python's own number, tuple or set where `expression` is only that; or else `expression`."""
    match expression.name, expression.data:
        case "Rational", (numerator, denominator):
            return numerator if denominator == 1 else Fraction(numerator, denominator)
        case "Float", (mantissa, exponent, _) if abs(mantissa.bit_length() + exponent) < 1000:
            return float(mantissa * Fraction(2) ** exponent)
        case "Tuple", _:
            return tuple(map(_member, expression.arguments))
        case "FiniteSet" | "EmptySet", _ if len(expression.arguments) <= 64:  # Keys may collide.
            return set(map(_member, expression.arguments))
    plain = {"BooleanTrue": True, "BooleanFalse": False, "NaN": math.nan}
    plain |= {"Infinity": math.inf, "NegativeInfinity": -math.inf}
    return plain.get(expression.name, expression)


def _member(expression: Expression) -> Any:
    """Only pairs and the like are opened further, which keeps the value shallow and hashable."""
    containers = ("Tuple", "FiniteSet", "EmptySet")
    flat = expression.name == "Tuple" and all(
        a.name not in containers for a in expression.arguments
    )
    return simplest(expression) if flat or expression.name not in containers else expression


def unbuildable(expression: Expression) -> str:
    """The name of something in `expression` that `to_sympy` must not be given; empty if none."""
    for node in expression.nodes():
        if node.name not in _BUILDABLE:
            return node.name
        if isinstance(node.data, str) and _could_be_code(node):
            return f"{node.name} {node.data!r}"
    return ""


def _could_be_code(named: Expression) -> bool:
    """An author's check may `lambdify` an answer, which pastes its names into Python and runs it.

    So no name may call, or bind with `for`, anything that is in scope there.
    """
    name = unicodedata.normalize("NFKC", named.data)  # As Python reads it.
    if not _PLAIN_NAME.fullmatch(name) or re.search(r"for\b", name):
        return True
    if named.name != "Function":
        return False
    last_word = re.sub(r".*\W", "", name)
    in_scope = (vars(builtins).get(last_word), vars(np).get(last_word))
    return name.endswith((")", "]")) or any(map(callable, in_scope))


def to_sympy(expression: Expression) -> Any:
    """SymPy's object, from listed classes only, with nothing evaluated and no text parsed."""
    import sympy as sp
    from mpmath.libmp import from_man_exp

    name, data = expression.name, expression.data
    arguments = [to_sympy(argument) for argument in expression.arguments]
    match name:
        case "Rational":
            return sp.Rational(*data)
        case "Float":
            return sp.Float(from_man_exp(*data[:2]), precision=data[2])
        case "Symbol":
            return sp.Symbol(data, **dict(expression.assumptions))
        case "MatrixSymbol":
            return sp.MatrixSymbol(data, *arguments)
        case "Function":
            return sp.Function(data)(*arguments)
        case "Matrix":
            return (sp.Matrix if data[2] else sp.ImmutableMatrix)(*data[:2], arguments)
        case "ExprCondPair":
            return tuple(arguments)
        case "MatrixElement":
            return sp.matrices.expressions.matexpr.MatrixElement(*arguments)
    if name in CONSTANTS:
        return getattr(sp.S if name == "NegativeInfinity" else sp, CONSTANTS[name].split(".")[-1])
    eager = {"Add", "Mul", "Pow", "And", "Or", "Not", *RELATIONS} | ELEMENTARY | SPECIAL | KINKED
    return getattr(sp, name)(*arguments, **({"evaluate": False} if name in eager else {}))
