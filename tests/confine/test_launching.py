import subprocess
import sys


def test_a_server_that_cannot_be_launched_is_a_message_and_no_traceback(tmp_path):
    gone = str(tmp_path / "gone")
    script = (
        f"import sys, tempfile\ntempfile.tempdir = {gone!r}\n"
        "from grader.cli import main\nsys.exit(main(['build', 'lab']))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 2
    assert run.stderr.startswith("grader: ") and gone in run.stderr
