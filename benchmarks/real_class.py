"""Time any class beside the floor and, if asked, beside nbgrader.

    python benchmarks/real_class.py COURSE ID SUBMISSIONS [--peers FOLDER [--source NOTEBOOK]]

SUBMISSIONS holds a file or a folder for each student. The floor and nbgrader run the students' code
with no sandbox, so all runs without a network, on Linux only. Your files are not protected: use a
throwaway machine for code that you have not read.
"""

import argparse
import csv
import fcntl
import json
import os
import shutil
import socket
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cohort
from peers import Peers, Timing, at_once

GRADER = Path(sys.executable).with_name("grader")
SIOCSIFFLAGS, IFF_UP = 0x8914, 1  # From linux/sockios.h and linux/if.h.


def leave_the_network() -> None:
    """Run this script again with only a loopback of its own, which nbgrader's kernels need."""
    if not os.environ.get("WITHOUT_NETWORK"):
        command = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", command, {**os.environ, "WITHOUT_NETWORK": "1"})
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))


def grade(args: argparse.Namespace, out: Path) -> Timing:
    """From an empty gradebook, with the assignment built, as nbgrader's is generated."""
    for path in out.glob("gradebook.sqlite*"):
        path.unlink()
    shutil.rmtree(out / args.id / "feedback", ignore_errors=True)
    options = "--out", out, "--jobs", args.jobs
    return at_once([[GRADER, "grade", args.id, args.submissions, *options]], args.course)


def grade_with_nbgrader(args: argparse.Namespace, data: Path, root: Path) -> Timing:
    """With no source notebook it has no tests to run, so its time is then a lower bound."""
    source = args.source.read_text() if args.source else cohort.notebook([])
    handed_in = []
    for submission in sorted(args.submissions.iterdir()):
        paths = sorted(submission.glob("*.*")) if submission.is_dir() else [submission]
        files = {path.name: path.read_bytes() for path in paths if path.is_file()}
        if name := next((name for name in files if name.endswith(".ipynb")), None):
            notebook = json.loads(files.pop(name))
            notebook["metadata"] = json.loads(cohort.notebook([]))["metadata"]  # Our kernel.
            for cell in () if args.source else notebook["cells"]:
                cell["metadata"] = {}  # nbgrader refuses what its own old releases wrote there.
            handed_in.append({**files, "ls.ipynb": json.dumps(notebook).encode()})
    return Peers(args.peers, root).nbgrader_on(source, data, handed_in, args.jobs)


def main(args: argparse.Namespace, root: Path) -> None:
    out, data = root / "results", args.course / "assignments" / args.id / "data"
    at_once([[GRADER, "build", args.id, "--out", out]], args.course)
    floor_script = Path(__file__).resolve().with_name("floor.py")
    floor_command = [sys.executable, floor_script, args.submissions, data, args.jobs]
    # In turns, since a shared machine's speed drifts by more than the two differ.
    pairs = [(grade(args, out), at_once([floor_command], root)) for _ in range(args.repeats)]
    ours, floor = sorted(pairs, key=lambda pair: pair[0].wall / pair[1].wall)[len(pairs) // 2]
    with (out / args.id / "grades.csv").open(encoding="utf-8-sig") as file:
        print(f"{args.id}: {dict(Counter(row['status'] for row in csv.DictReader(file)))}")
    print(f"  Gabarito {ours.wall:7.2f} s, {ours.cpu:7.2f} s of CPU")
    ratio = f"we take {ours.wall / floor.wall:.2f} x that"
    print(f"  floor    {floor.wall:7.2f} s, {floor.cpu:7.2f} s of CPU; {ratio}", flush=True)
    if args.peers:
        theirs = grade_with_nbgrader(args, data, root)
        ratio = f"we are {theirs.wall / ours.wall:.1f} x as fast"
        print(f"  nbgrader {theirs.wall:7.2f} s, {theirs.cpu:7.2f} s of CPU; {ratio}")


def absolute(text: str) -> Path:
    return Path(text).resolve()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=absolute)
    parser.add_argument("id")
    parser.add_argument("submissions", type=absolute)
    parser.add_argument("--peers", type=absolute, help="the folder with nbgrader in it")
    parser.add_argument("--source", type=absolute, help="nbgrader's source notebook")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=9, help="the median ratio counts")
    arguments = parser.parse_args()
    leave_the_network()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, Path(temporary))
