"""Which top-level statements an answer comes from, judged without running them.

It is a good guess and no proof, so whoever uses it runs what it picks, to see that it is enough.
"""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence

from grader.suite import syntax
from grader.worker.bindings import root

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLOTTING_LIBRARIES = ("matplotlib", "pylab", "seaborn")
_PLOTTING_METHODS = {"plot", "hist", "boxplot"}  # Of a table.
_SHOWING = {"print", "display"}
_GENERATORS = {"default_rng", "RandomState", "Random"}
_RANDOM = "<random>"  # Stands for the state of every random generator, which each draw moves.


class Dependence:
    """Statements are known by their index in `body`.

    >>> Dependence(ast.parse("a = 1; b = 2; c = a").body).needed({"c"})
    {0, 2}
    """

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self._body = body
        imports = [node for node in body if isinstance(node, _IMPORTS)]
        self._libraries = _bound_by(imports)
        self._code: dict[str, list[ast.stmt]] = {}  # Functions and classes, by name.
        for node in body:
            if isinstance(node, _DEFINITIONS):
                self._code.setdefault(node.name, []).append(node)
        self._generators = {"random"} | _bound_by(
            node for node in body if isinstance(node, ast.Assign) and _GENERATORS & _words(node)
        )
        self._aliases = dict(_aliases(body))
        self._reads = [_reads([node]) for node in body]
        self._plotting = _bound_by(
            node for node in imports if any(x in ast.unparse(node) for x in _PLOTTING_LIBRARIES)
        )
        self.drawing = list(self._find_drawing())
        self._changes = [self._changed_by(node) for node in body]
        # Imports, and calls such as `sys.path.append("lib")`, which may bear on anything.
        self.settings = {at for at, node in enumerate(body) if self._is_setting(at, node)}

    def needed(
        self,
        names: Collection[str],
        statements: Collection[int] = (),
        *,
        taken_as_right: Collection[str] = (),
        until: int | None = None,
    ) -> set[int]:
        """The `statements`, and those behind them and behind the last values of `names`.

        What is behind a name that is `taken_as_right` is left out. With `until`, the program
        ends before that statement.
        """
        live, found = self._through_calls(names, taken_as_right), set()
        for at, node in reversed([*enumerate(self._body[:until])]):
            if at in statements or live & self._changes[at]:
                found.add(at)
                live -= _replaced_by(node)
                live |= self._through_calls(self._reads[at], taken_as_right)
                live |= self._changes[at] & {_RANDOM}
        return found

    def may_come_last(self, at: int, others: Collection[int]) -> bool:
        """Whether it is a function or class that no later one of the `others` runs or replaces."""
        node = self._body[at]
        return isinstance(node, _DEFINITIONS) and not any(
            node.name in self._through_calls(self._reads[later]) | self._changes[later]
            for later in others
            if later > at
        )

    def _through_calls(self, names: Iterable[str], stop: Collection[str] = ()) -> set[str]:
        """The names, and the globals of each function or class among them."""
        found, waiting = set[str](), set(names)
        while waiting := waiting.difference(found, stop):
            found |= waiting
            waiting = {other for node in self._called(waiting) for other in _globals(node)}
        return found

    def _called(self, names: Iterable[str]) -> list[ast.stmt]:
        return [node for name in names for node in self._code.get(name, ())]

    def _find_drawing(self) -> Iterator[int]:
        for at, node in enumerate(self._body):
            if isinstance(node, _IMPORTS + _DEFINITIONS):
                continue
            if self._plotting & self._through_calls(self._reads[at]):
                if isinstance(node, ast.Assign) and self._plotting & self._reads[at]:
                    self._plotting |= syntax.bound(node)  # As by `fig, ax = plt.subplots()`.
                yield at
            elif _PLOTTING_METHODS & _words(node):
                yield at

    def _changed_by(self, node: ast.stmt) -> set[str]:
        if isinstance(node, _IMPORTS + _DEFINITIONS):
            return syntax.bound(node)
        called = self._called(self._through_calls(_reads([node])))
        changed = self._changed_in_place(node)
        for function in called:
            changed |= self._changed_in_place(function) & _globals(function)
        if any(self._generators & _words(each) for each in (node, *called)):
            changed.add(_RANDOM)
        return syntax.bound(node) | changed.difference(self._libraries, self._code)

    def _changed_in_place(self, node: ast.AST) -> set[str]:
        """As by `a[0] = 1`, `a.sort()` or `shuffle(a)`. A call whose value is kept only reads."""
        targets: list[ast.expr] = []
        for each in ast.walk(node):
            match each:
                case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                    targets.append(each)
                case ast.Global(declared):
                    targets += map(ast.Name, declared)
                case ast.Expr(ast.Call(func, args)) if root(func) not in _SHOWING | self._plotting:
                    targets += [func, *args] if isinstance(func, ast.Attribute) else args
        names = set(filter(None, map(root, targets)))
        return names | {self._aliases[name] for name in names & self._aliases.keys()}

    def _is_setting(self, at: int, node: ast.stmt) -> bool:
        reads = self._reads[at]
        call = isinstance(node, ast.Expr) and bool(reads) and reads <= self._libraries
        return isinstance(node, _IMPORTS) or (call and at not in self.drawing)


def _reads(statements: Iterable[ast.stmt]) -> set[str]:
    """The names that they read before they have set them."""
    found, known = set[str](), set[str]()
    for node in statements:
        match node:
            case ast.For(target, source, body, otherwise):
                own = _loaded(source) | _reads(body + otherwise) - syntax.bound(target)
            case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                own = _loaded(test) | _reads(body) | _reads(otherwise)
            case ast.ClassDef():
                parts = (*node.bases, *node.keywords, *node.decorator_list)
                own = _reads(node.body).union(*map(_loaded, parts))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                own = _loaded(node.args).union(*map(_loaded, node.decorator_list))
            case _:
                own = _loaded(node)
        found |= own - known
        known |= _replaced_by(node)
    return found


def _aliases(body: Iterable[ast.stmt]) -> Iterator[tuple[str, str]]:
    """After `row = A[0]`, a change to `row` is one to `A`."""
    for node in body:
        match node:
            case ast.Assign([ast.Name(name)], value) if root(value):
                yield name, root(value)


def _loaded(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    found = set[str]().union(*map(_loaded, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return found | syntax.mentioned(node.target)
    if isinstance(node, ast.Lambda):
        return found - _parameters(node.args)
    if isinstance(node, _COMPREHENSIONS):
        return found - _bound_by(each.target for each in node.generators)
    return found


def _globals(node: ast.stmt) -> set[str]:
    """Those that a function, or a class's methods, use when they are called."""
    if isinstance(node, ast.ClassDef):
        return _reads([node]).union(*map(_globals, node.body))
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return set()
    declared = {name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names}
    used = _reads(node.body).union(*map(_globals, node.body))
    return used - _parameters(node.args) - _bound_by(node.body) | declared | _reads([node])


def _replaced_by(node: ast.stmt) -> set[str]:
    """The names whose earlier values this statement is sure to throw away."""
    plain = isinstance(node, (ast.Assign, ast.AnnAssign, *_DEFINITIONS))
    return syntax.bound(node) if plain else set()


def _bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    return set[str]().union(*map(syntax.bound, nodes))


def _parameters(arguments: ast.arguments) -> set[str]:
    return {each.arg for each in ast.walk(arguments) if isinstance(each, ast.arg)}


def _words(node: ast.AST) -> set[str]:
    attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    return attributes | syntax.mentioned(node)
