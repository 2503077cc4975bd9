from xml.etree.ElementTree import fromstring

import pytest

from grader.explain.maths import mathml


@pytest.mark.parametrize(
    "latex",
    [
        r"\begin{aligned} a &= b \\ c &= d \end{aligned}",
        r"\begin{aligned}[t] a &= b \\[2pt] c &= d \end{aligned}",
        r"\begin{alignedat}{2} a &= b \\ c &= d \end{alignedat}",
        r"\begin{gathered} a = b \\ c = d \end{gathered}",
        r"\begin{gather*} a = b \\ c = d \end{gather*}",
        r"\begin{eqnarray} a &=& b \\ c &=& d \end{eqnarray}",
        r"\begin{equation} \begin{aligned} a &= b \\ c &= d \end{aligned} \end{equation}",
        r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.",
        r"a = b \\ c = d",
    ],
)
def test_each_line_of_a_formula_stays_a_line(latex):
    rows = fromstring(mathml(latex, display=True)).iter("mtr")
    assert ["".join(row.itertext()) for row in rows] == ["a=b", "c=d"]


def test_lines_that_cannot_be_kept_apart_are_shown_as_typed():
    assert mathml(r"\begin{mine} a \\ b \end{mine}", display=True).startswith("<code>")
