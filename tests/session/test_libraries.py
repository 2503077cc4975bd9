import json

import pytest

from grader.session.libraries import libraries_in

SOURCE = "import os, scipy.linalg as sl, sympy\nfrom sklearn import metrics\nimport secret_name"


@pytest.mark.parametrize("text", [SOURCE, json.dumps(SOURCE)], ids=["code", "notebook file"])
def test_every_known_import_is_warmed_and_nothing_else(text):
    assert libraries_in([text]) == ["scipy", "scipy.linalg", "sklearn", "sklearn.metrics", "sympy"]


def test_a_part_of_a_part_is_warmed():
    assert "scipy.sparse.linalg" in libraries_in(["from scipy.sparse.linalg import cg"])
    assert "scipy.sparse.linalg" not in libraries_in(["from scipy import sparse"])


def test_ipython_is_warmed_only_for_code_that_needs_it():
    assert libraries_in(["%load_ext autoreload\n%autoreload 2", '"display_name": "Python 3"']) == []
    assert libraries_in(["%time x = 1"]) == libraries_in(["display(x)"]) == ["IPython"]


def test_drawing_is_warmed_only_for_code_that_draws():
    imports = "import matplotlib.pyplot as plt"
    assert libraries_in([imports]) == ["matplotlib.pyplot"]
    assert "matplotlib.backends.backend_agg" in libraries_in([imports, "plt.imshow(x)"])
