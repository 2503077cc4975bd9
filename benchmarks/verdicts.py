"""Count false verdicts in many families of problems, for our checks and for `np.allclose`.

    python benchmarks/verdicts.py [--seeds N] [--cases N] [--only TEXT] [--detail]

Each case is measured as a build does it, from the reference alone and with no typed tolerance:
once as a function, and once as a variable, with the function's body as a script. Other methods
are then judged. The truth is computed at 60 digits. A right method counts as right whatever its
round-off. On some inputs a misconception gives the right answer, so it counts as wrong only where
an entry is off by over 0.001% of the family's scale, and by more than the least accurate right
method. Exits 1 if, in any family on any seed, a right answer is rejected, over 0.1% of the wrong
ones are accepted, or over 2% of the cases are refused.
"""

import argparse
import ast
import functools
import inspect
import sys
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
from families import FAMILIES
from families.family import precise

from grader.checks import calibrate
from grader.checks.noise import COARSE_RUNS, RUNS
from grader.checks.tolerance import COARSE
from grader.values.walk import has_nan
from grader.worker.rounding import rewrite, steps

WRONG_BY = 1e-5


@functools.cache
def compiled(reference, as_script, seed=0, scale=1):
    """The reference as a worker would run it: from its arguments to its answer and its data."""
    [definition] = ast.parse(inspect.getsource(reference)).body
    *body, last = definition.body
    answer = ast.copy_location(ast.Assign([ast.Name("answer", ast.Store())], last.value), last)
    steps.vary(seed, scale)
    tree = rewrite(ast.Module([*body, answer] if as_script else [definition], []))
    code, own = compile(ast.fix_missing_locations(tree), "reference", "exec"), steps.current()
    defaults = inspect.signature(reference).parameters

    def run(arguments):
        if own:
            own.restart()
        scope = {**reference.__globals__, steps.NAME: own}
        if not as_script:
            exec(code, scope)
            return scope[reference.__name__](**arguments), arguments
        scope |= {name: arguments.get(name, given.default) for name, given in defaults.items()}
        exec(code, scope)
        names = [name for name in scope if name in defaults or name not in reference.__globals__]
        return scope["answer"], [scope[name] for name in names if name != "answer"]

    return run


def measured(family, arguments, as_script):
    def runs(count, scale):
        for seed in range(1, count + 1):
            with suppress(ArithmeticError, ValueError):
                answer, _ = compiled(family.reference, as_script, seed, scale)(arguments)
                if not has_nan(answer):
                    yield answer

    want, data = compiled(family.reference, as_script)(arguments)
    return calibrate(
        family.check, want, data, rounded=runs(RUNS, 1), coarse=runs(COARSE_RUNS, COARSE)
    )


def labelled(family, arguments):
    """(method, its answer, whether it is right), for each that is plainly one or the other."""

    def plain(answer):
        return family.canonical(np.array(answer, complex))

    truth = plain(family.truth(**{name: precise(value) for name, value in arguments.items()}))
    answers = [(name, method(**arguments), True) for name, method in family.right.items()]
    right = [family.reference(**arguments), *(answer for _, answer, _ in answers)]
    least_accurate = np.max([np.abs(plain(answer) - truth) for answer in right], axis=0)
    least = np.maximum(WRONG_BY * family.scale(truth, **arguments), least_accurate)
    for name, method in family.wrong.items():
        with suppress(np.linalg.LinAlgError):
            if (np.abs(plain(answer := method(**arguments)) - truth) > least).any():
                answers.append((name, answer, False))
    return answers, plain


def counted(family, seed, cases, detail):
    rng, count = np.random.default_rng([seed, *family.name.encode()]), Counter()
    for number in range(cases):
        arguments = family.case(rng)
        answers, plain = labelled(family, arguments)
        for as_script in (False, True):
            expected = measured(family, arguments, as_script)
            count["cases"] += 1
            count["refused"] += bool(expected.doubt)
            where = family.name, f"seed {seed}", f"case {number}", "variable" * as_script
            if expected.doubt:
                detail.append((*where, f"refused: {expected.doubt:.2g}"))
                continue
            for name, answer, right in answers:
                found = family.check.compare(answer, expected, arguments)
                count[right] += 1
                count["ours", right] += found.passed != right
                count["allclose", right] += (
                    np.allclose(plain(answer), plain(expected.value)) != right
                )
                if found.passed != right:
                    detail.append((*where, name, f"{found.margin or 0:.2g} of the tolerance"))
    return count


def meets_the_bar(count):
    few_accepted = count["ours", False] <= count[False] / 1000
    return not count["ours", True] and few_accepted and count["refused"] <= count["cases"] / 50


def show(name, count):
    cells = [f"{count['refused']:,} of {count['cases']:,}"]
    for right in (True, False):
        cells += [f"{count['ours', right]:,} of {count[right]:,}", f"{count['allclose', right]:,}"]
    print(f"{name:40}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--cases", type=int, default=25, help="for each family and seed")
    parser.add_argument("--only", default="", help="families whose name holds this text")
    parser.add_argument("--detail", action="store_true", help="list our false verdicts")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    heads = "cases refused", "right rejected", "by allclose", "wrong accepted", "by allclose"
    print(f"{'':40}" + "".join(f"{head:>16}" for head in heads))
    total, detail, missed = Counter(), [], []
    for family in (family for family in FAMILIES if options.only in family.name):
        counts = [counted(family, seed, options.cases, detail) for seed in range(options.seeds)]
        missed += [(family.name, seed) for seed, c in enumerate(counts) if not meets_the_bar(c)]
        show(family.name, together := sum(counts, Counter()))
        total += together
    show("all", total)
    for name, seed in missed:
        print(f"Below the bar: {name}, seed {seed}")
    for line in detail if options.detail else ():
        print(*line, sep="  ")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
