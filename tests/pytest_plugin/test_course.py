import subprocess
import sys

from ridge import ridge_course
from support import make_course


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_pytest_in_a_course_audits_each_assignment(tmp_path):
    ridge_course(tmp_path)
    spec = "from grader import *\n@task(points=1, examples=[case(x=2)])\ndef f(x):\n    'Twice x.'"
    make_course(tmp_path, "weak", spec=spec, solution="def f(x): return 2 * x")
    make_course(tmp_path, "broken", spec=spec, solution="def f(x): return x / 0")
    ran = run_pytest(tmp_path)
    assert "assignments/ridge/spec.py::audit PASSED" in ran.stdout
    assert "hard-coding the examples earns full marks" in ran.stdout
    assert "solutions/broken/solution.py: task f, example 1" in ran.stdout
    assert "2 failed, 1 passed" in ran.stdout


def test_the_plugin_does_nothing_in_another_project(tmp_path):
    (tmp_path / "assignments/one").mkdir(parents=True)
    (tmp_path / "assignments/one/spec.py").write_text("raise SystemExit")
    (tmp_path / "test_plain.py").write_text(
        "import sys\ndef test_light(): assert not {'numpy', 'grader.model'} & set(sys.modules)"
    )
    assert "= 1 passed in" in run_pytest(tmp_path).stdout
