"""The report on classes that went through `grader grade`."""

import re

from support import make_course, notebook, run_grader

from grader import student_seed

SPEC = '''
    """Ridge"""
    import numpy as np
    from grader import case, task

    @task(points=2, examples=[case(X=np.array([[1.0, 2], [3, 5], [4, 1]]), y=np.ones(3), lam=2.0)])
    def ridge(X, y, lam):
        """Return the ridge weights."""
'''
SOLUTION = """
    import numpy as np
    def ridge(X, y, lam):
        return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
"""
HIDDEN = '''
    import numpy as np
    from grader import case, hidden, mistake

    @hidden("ridge")
    def tall(rng):
        """More rows than columns."""
        for n, d in [(5, 2), (40, 6), (200, 8)]:
            yield case(X=rng.normal(size=(n, d)), y=rng.normal(size=n), lam=0.5)

    @hidden("ridge")
    def repeated_column(rng):
        """A column that is there twice."""
        for n in (6, 30):
            X = rng.normal(size=(n, 2))
            yield case(X=np.c_[X, X[:, 0]], y=rng.normal(size=n), lam=3.0)

    @mistake("ridge", hint="λ belongs on the diagonal only.")
    def everywhere(X, y, lam):
        return np.linalg.lstsq(X.T @ X + lam, X.T @ y)[0]

    @mistake("ridge", hint="The penalty is added, not taken away.")
    def subtracts(X, y, lam):
        return np.linalg.solve(X.T @ X - lam * np.eye(X.shape[1]), X.T @ y)
'''
SOLVERS = (
    "np.linalg.solve(G, b)",
    "np.linalg.inv(G) @ b",
    "list(np.linalg.lstsq(G, b)[0])",
    "np.linalg.pinv(G).dot(b).reshape(-1, 1)",
    "np.linalg.solve(np.linalg.qr(G)[1], np.linalg.qr(G)[0].T @ b)",
)
GRAMS = ("X.T @ X", "np.einsum('ij,ik', X, X)", "sum(np.outer(row, row) for row in X)")
# How many students make it, the matrix, and the right-hand side.
MISTAKES = {
    "everywhere": (39, "{gram} + lam", "X.T @ y"),
    "subtracts": (35, "{gram} - lam * I", "X.T @ y"),
    "squared": (31, "{gram} + lam**2 * I", "X.T @ y"),
    "fixed": (27, "{gram} + I", "X.T @ y"),
    "negated": (23, "{gram} + lam * I", "-X.T @ y"),
    "centred": (19, "{gram} + lam * I", "X.T @ (y - y.mean())"),
    "unpenalised": (15, "{gram}", "X.T @ y"),
    "misshapen": (11, "{gram} + lam * np.eye(len(X))", "X.T @ y"),
}


def test_the_report_finds_the_eight_mistakes(tmp_path):
    course = make_course(tmp_path, "ridge", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    (course.secret("ridge") / "seed.txt").write_text("0123456789abcdef" * 2)
    (folder := tmp_path / "class").mkdir()
    for name, (count, matrix, right) in MISTAKES.items():
        for n in range(count):
            code = (
                f"import numpy as np\ndef ridge(X, y, lam):\n    I = np.eye(X.shape[1])  # {n}\n"
                f"    G, b = {matrix.format(gram=GRAMS[n % 3])}, {right}\n"
                f"    return {SOLVERS[n % 5]}\n"
            )
            suffix, content = (".py", code) if n % 2 else (".ipynb", notebook(code))
            (folder / f"{name}-{n}{suffix}").write_text(content)

    run = run_grader("grade", "ridge", folder, cwd=tmp_path)

    assert run.returncode == 0, run.stderr
    page = (course.results("ridge") / "report.html").read_text("utf-8")
    groups = re.findall(r'<article class="card alike">(.*?)</article>', page, re.S)
    members = [re.findall(r'href="feedback/(\w+)-\d+', group) for group in groups]
    assert members == [[name] * count for name, (count, *_) in MISTAKES.items()]
    assert "diagonal only" in groups[0] and "sign" in groups[4] and "ValueError" in groups[7]
    assert all(group.count("def ridge") == 1 for group in groups)


def test_a_number_copied_from_a_classmate_names_them(tmp_path):
    setup = (
        'from grader import student_seed\nSTUDENT_ID = "{}"\nx = student_seed(STUDENT_ID) % 9973\n'
    )
    spec = (
        f'"""Roots"""\nfrom grader import variable\nSETUP = {setup.format("")!r}\n'
        'root = variable(points=1, statement="The square root of x.")'
    )
    course = make_course(tmp_path, "roots", spec=spec, solution=setup.format("") + "root = x**0.5")
    (folder := tmp_path / "class").mkdir()
    answers = {"ana": "x**0.5", "bia": (student_seed("ana") % 9973) ** 0.5, "caio": "x / 2"}
    for key, answer in answers.items():
        (folder / f"{key}.py").write_text(f"{setup.format(key)}root = {answer}")

    run = run_grader("grade", "roots", folder, cwd=tmp_path)

    assert run.returncode == 0, run.stderr
    page = (course.results("roots") / "report.html").read_text("utf-8")
    assert re.findall(r">(\w+)</a> <code>root</code>: right for (\w+)", page) == [("bia", "ana")]
