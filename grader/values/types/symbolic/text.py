"""Write a tree as a student would type it, or as code that needs no name but `sp`."""

from grader.values.types.symbolic import tree
from grader.values.types.symbolic.tree import Expression

_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # How tightly each binds.
_SHORT = {"Equality": "Eq", "Unequality": "Ne", "Order": "O"}


def readable(expression: Expression) -> str:
    """`2*x + sin(x)`, in the symbols' own names."""
    return _Writer("").text(expression)


def code(expression: Expression) -> str:
    """`2*sp.Symbol('x') + sp.sin(sp.Symbol('x'))`."""
    whole = expression.name == "Rational" and expression.data[1] == 1
    return f"sp.Integer({expression.data[0]})" if whole else _Writer("sp.").text(expression)


class _Writer:
    def __init__(self, prefix: str) -> None:
        self.sp = prefix

    def text(self, node: Expression, least: int = _SUM) -> str:
        """In brackets, unless it binds at least as tightly as `least`."""
        text, binding = self.written(node)
        return text if binding >= least else f"({text})"

    def all(self, nodes: tuple[Expression, ...]) -> str:
        return ", ".join(map(self.text, nodes))

    def written(self, node: Expression) -> tuple[str, int]:
        match node.name, node.arguments:
            case "Rational", _ if node.data[1] == 1:
                return str(node.data[0]), _ATOM if node.data[0] >= 0 else _PRODUCT
            case "Rational", _ if not self.sp:
                return "{}/{}".format(*node.data), _PRODUCT
            case "Add" | "MatAdd", terms:
                first, *rest = [self.text(term, _PRODUCT) for term in terms] or ["0"]
                signed = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest)
                return first + "".join(signed), _SUM
            case "Mul", (factor, _) if self.sp and factor.name == "Rational" and _sums(node):
                # Written with `*`, the number would be multiplied into the sum.
                return f"sp.Mul({self.all(node.arguments)}, evaluate=False)", _ATOM
            case "Mul" | "MatMul", (first_factor, *factors) if factors:
                start = (
                    "-" if first_factor.data == (-1, 1) else f"{self.text(first_factor, _PRODUCT)}*"
                )
                return start + "*".join(self.text(factor, _POWER) for factor in factors), _PRODUCT
            case "Pow", (base, exponent) if exponent.data == (1, 2):
                return f"{self.sp}sqrt({self.text(base)})", _ATOM
            case "Pow" | "MatPow" | "Inverse", (base, exponent):
                return f"{self.text(base, _ATOM)}**{self.text(exponent, _ATOM)}", _POWER
            case "Transpose", (matrix,):
                return f"{self.text(matrix, _ATOM)}.T", _ATOM
            case "Indexed" | "MatrixElement", (base, *index):
                return f"{self.text(base, _ATOM)}[{self.all(tuple(index))}]", _ATOM
            case "IndexedBase", (label, *_) if not self.sp:
                return self.written(label)
            case "Tuple" | "ExprCondPair", items:
                opening = "sp.Tuple(" if self.sp else "("
                return f"{opening}{self.all(items)})", _ATOM
        return self.called(node), _ATOM

    def called(self, node: Expression) -> str:
        sp, data, arguments = self.sp, node.data, self.all(node.arguments)
        match node.name:
            case "Rational":
                return f"sp.Rational{data}"
            case "Float":
                plain = tree.simplest(node)
                if isinstance(plain, float) and (data[2] == 53 or not sp):
                    return f"sp.Float({plain!r})" if sp else f"{plain:.15g}"
                return f"{sp}Float({data[0]}*{sp}S(2)**{data[1]}, precision={data[2]})"
            case "Symbol":
                assumed = "".join(f", {kind}={holds}" for kind, holds in node.assumptions)
                return f"sp.Symbol({data!r}{assumed})" if sp else str(data)
            case "MatrixSymbol":
                return f"sp.MatrixSymbol({data!r}, {arguments})" if sp else str(data)
            case "Function":
                return f"sp.Function({data!r})({arguments})" if sp else f"{data}({arguments})"
            case "Matrix":
                height, width, mutable = data
                rows = (node.arguments[at * width : (at + 1) * width] for at in range(height))
                listed = ", ".join(f"[{self.all(row)}]" for row in rows)
                return f"{sp}{'Matrix' if mutable or not sp else 'ImmutableMatrix'}([{listed}])"
        if node == tree.TOO_LARGE:
            return "<too large>"
        if node.name in tree.CONSTANTS:
            return sp + tree.CONSTANTS[node.name]
        return f"{sp}{_SHORT.get(node.name, node.name)}({arguments})"


def _sums(node: Expression) -> bool:
    return any(argument.name == "Add" for argument in node.arguments)
