import pytest

from grader.suite.digest import digest

PRELUDE = """
import functools, math, re, threading
import numpy as np
from dataclasses import dataclass
"""


def digest_of(source):
    names = {"__name__": __name__}
    exec(compile(PRELUDE + source, "spec.py", "exec"), names)
    return digest(names["check"], own=("spec.py",))


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ("f = {}\ndef check(x): return f(x)", "np.sin", "np.cos"),
        ("f = {}\ndef check(x): return f(x)", "np.linalg.norm", "np.linalg.det"),
        ("f = {}\ndef check(x): return f(x)", "math.floor", "math.ceil"),
        ("f = re.compile('{}').match\ndef check(x): return f(x)", "a", "b"),
        ("A = np.eye({})\ndef check(x): return [A @ v for v in x]", 2, 3),
        ("def make(n): return lambda x: x < n\ncheck = make({})", 1, 2),
        ("check = functools.partial(np.allclose, atol={})", 1, 2),
        ("@functools.cache\ndef f(n): return n and f(n - {})\ndef check(x): return f(x)", 1, 2),
        ("class C:\n  k = {}\n  def compare(self): return self.k\ncheck = C()", 1, 2),
        ("@dataclass\nclass C:\n  k: int = 1\n  def f(self): return {}\ncheck = C()", 1, 2),
        ("r = np.random.default_rng({})\ndef check(x): return r", 1, 2),
        ("lock = threading.Lock()\ndef check(x, k={}): return lock", 1, 2),
    ],
)
def test_a_check_counts_by_all_that_it_reaches(source, one, other):
    first = digest_of(source.format(one))
    assert first == digest_of("unrelated = 1\n\n" + source.format(one))
    assert first != digest_of(source.format(other))
