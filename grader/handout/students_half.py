"""What of Gabarito a student is given, and the libraries that it needs.

`PACKAGES` is the one list: the wheel is cut by it, and a test holds import-linter's layers to it.
"""

PACKAGES = frozenset(
    {
        "checks",
        "explain",
        "grading",
        "i18n",
        "kinds",
        "model",
        "program",
        "scenarios",
        "selfcheck",
        "session",
        "spec",
        "values",
        "worker",
    }
)

# From the instructor's packages: `grader check`, the handout's pytest and the notebook's output.
_ALSO = (
    "__init__.py",
    "__main__.py",
    "nose_tools.py",
    "cli/__init__.py",
    "cli/check.py",
    "cli/options.py",
    "pytest_plugin/",  # Whole: a full install further down the path makes pytest load it all.
    "templates/feedback/",
)
# These keep catalogues up to date and typeset pages, with libraries that a student does not get.
_NOT = (
    "explain/maths.py",
    "explain/prose.py",
    "i18n/__main__.py",
    "i18n/course.py",
    "i18n/extract.py",
    "i18n/update.py",
)

# What `check()` imports, where JupyterLite must be told of it.
IN_A_NOTEBOOK = ("cloudpickle", "jinja2", "msgspec", "numpy")
# IPython is not here: it brings 50 MB, and whoever runs a notebook has it.
DISTRIBUTIONS = (*IN_A_NOTEBOOK, "psutil", "pytest")


def is_students(path: str) -> bool:
    """Whether a file goes into a handout, given its POSIX `path` inside the package.

    >>> is_students("checks/arrays.py"), is_students("gradebook/book.py")
    (True, False)
    """
    return path not in _NOT and (path.partition("/")[0] in PACKAGES or path.startswith(_ALSO))
