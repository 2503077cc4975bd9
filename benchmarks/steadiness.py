"""Grade the sample class ten times while other processes load every core; compare the grades."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
RUNS = 10
SPIN = "import time\nend = time.time() + 900\nwhile time.time() < end: pass"


def grades(course: Path, out: str) -> bytes:
    command = [sys.executable, "-m", "grader", "grade", "pseudoinverse", "--out", out]
    samples = REPOSITORY / "samples/pseudoinverse"
    subprocess.run([*command, samples], cwd=course, check=True, stdout=subprocess.DEVNULL)
    return (course / out / "pseudoinverse/grades.csv").read_bytes()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in ("assignments", "solutions"):
            shutil.copytree(REPOSITORY / part, Path(folder, part))
        quiet = grades(Path(folder), "quiet")
        load = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(os.cpu_count() or 1)]
        try:
            same = sum(grades(Path(folder), f"run{n}") == quiet for n in range(RUNS))
        finally:
            for process in load:
                process.kill()
    print(f"{same} of {RUNS} runs under load gave the quiet run's grades.csv")
    sys.exit(same != RUNS)
