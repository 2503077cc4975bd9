"""The code that a student is given for an author's function."""

import pytest

from grader.values.packing import AUTHORS_MODULE, parcel, remember_source


def pasted(body, default="0"):
    source = (
        "import numpy as np\ndef outer():\n    calls, count = [1, 1], 2\n"
        f"    def f(x, shift={default}):\n        {body}\n    return f"
    )
    remember_source("<author>", source)
    scope = {"__name__": AUTHORS_MODULE}
    exec(compile(source, "<author>", "exec"), scope)
    return parcel(scope["outer"]())


@pytest.mark.parametrize("note", ["calls.append(x)", "calls[0] += 1", "nonlocal count; count += 1"])
def test_a_function_that_counts_its_calls_prints_them(note, capsys):
    found, scope = pasted(f"{note}; return np.sum(x + shift)", "np.ones(2)"), {}
    exec("\n".join(found.preamble), scope)
    assert scope[found.code](3) == 8
    assert capsys.readouterr().out == "f 3 [1. 1.]\n"


def test_one_whose_answer_depends_on_its_count_has_no_code():
    assert pasted("calls.append(x); return len(calls)").code.startswith("<f ")
