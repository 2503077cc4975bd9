import json

import pytest

from grader.session.libraries import libraries_in

SOURCE = "import os, scipy.linalg as sl, sympy\nfrom sklearn import metrics\nimport secret_name"


@pytest.mark.parametrize("text", [SOURCE, json.dumps(SOURCE)], ids=["code", "notebook file"])
def test_every_known_import_is_warmed_and_nothing_else(text):
    assert libraries_in([text]) == ["scipy", "scipy.linalg", "sklearn", "sklearn.metrics", "sympy"]
