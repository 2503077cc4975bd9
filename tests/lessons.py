"""A small assignment whose reference is a notebook. All that students must not get says SECRET."""

import base64
import json

from grader.model import Course

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4"
    "2mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
SECRET_PICTURE = base64.b64encode(b"SECRET picture").decode()

SPEC = '''"""Means"""
import numpy as np
from grader import case, choice, plot, task, true_false, variable, written

mean = task(points=2, examples=[case(x=np.array([1.0, 2.0]))])
centre = task(points=2, uses=["mean"])
spread = variable(points=1)
claims = true_false(points=1, items={"a": "It is linear.", "b": "It is robust."})
which = choice(points=1, statement="Pick the larger.", options={"a": "mean", "b": "median"})
drawn = plot(points=1)
why = written(points=2)
'''

HIDDEN = """
from grader import case, hidden

@hidden("mean")
@hidden("centre")
def any_length(rng):
    "Some numbers."
    for n in (2, 3, 9):
        yield case(x=rng.normal(size=n))
"""


def text(source, **fields):
    return {"cell_type": "markdown", "source": source, "metadata": {}, **fields}


def code(source, **metadata):
    outputs = [{"output_type": "stream", "name": "stdout", "text": "SECRET output"}]
    metadata = {"note": "SECRET metadata", **metadata}
    return {"cell_type": "code", "source": source, "metadata": metadata, "outputs": outputs}


CELLS = [
    text("# Averages\n\nA lesson. <!-- SECRET\nnote -->\n\n[//]: # (SECRET)"),
    code("%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"),
    code("data = np.array([1.0, 2.5, 7.0])"),
    text(
        "Return the mean. ![A sketch](attachment:sketch.png)",
        attachments={"sketch.png": {"image/png": PIXEL}, "old.png": {"image/png": SECRET_PICTURE}},
    ),
    code(
        'def mean(x):\n    """Of a vector."""\n    ### BEGIN SOLUTION\n'
        "    return np.sum(x) / len(x)  # SECRET\n    ### END SOLUTION"
    ),
    text("Subtract it."),
    code("### BEGIN SOLUTION\ndef centre(x):\n    return x - mean(x)  # SECRET\n### END SOLUTION"),
    text("Find the spread of `data`."),
    code("%%time\nspread = np.sqrt(\n    mean(centre(data) ** 2)  # SECRET\n)  # SOLUTION"),
    text("Judge."),
    code('claims = {"a": True, "b": False}  # SOLUTION\nwhich = "a"  # SOLUTION'),
    text("Plot the data."),
    code("### BEGIN SOLUTION\nplt.plot(data, data**2, label='SECRET')\n### END SOLUTION"),
    text(
        f"Why? ![](data:image/png;base64,{PIXEL})\n\n### BEGIN SOLUTION\nSECRET "
        f"![](attachment:proof.png) ![](data:image/png;base64,{SECRET_PICTURE})\n### END SOLUTION",
        attachments={"proof.png": {"image/png": SECRET_PICTURE}},
    ),
    code("farewell = 'This cell is given, and is nobody\\'s answer.'"),
]


def lesson_course(root, cells=CELLS, *edits, spec=SPEC, hidden=HIDDEN, files=()):
    """Each edit is (old, new), in whichever cell has it. `files` go beside the notebook."""
    for old, new in edits:
        assert any(old in cell["source"] for cell in cells), old
        cells = [cell | {"source": cell["source"].replace(old, new)} for cell in cells]
    notebook = {"cells": cells, "metadata": {"author": "SECRET"}, "nbformat": 4}
    course = Course(root, root / "results")
    secret = {"solution.ipynb": json.dumps(notebook), "hidden.py": hidden, **dict(files)}
    contents = {course.secret("means") / name: content for name, content in secret.items()}
    for path, content in {**contents, course.public("means") / "spec.py": spec}.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return course
