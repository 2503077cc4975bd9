"""`grader doctor`."""

import argparse

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    summary = "say which protections hold on this machine, by trying them"
    instructor_command(commands, "doctor", summary, run, assignment=False)


def run(args: argparse.Namespace) -> int:
    from grader.confine.doctor import examine
    from grader.confine.refusal import WAYS_OUT

    findings = examine(course_of(args))
    for protection, holds in findings.items():
        print(f"{'holds' if holds else 'FAILS'}  {protection}")
    if all(findings.values()):
        print("Student code is confined on this machine.")
        return 0
    print(f"Do not grade untrusted code here. {WAYS_OUT}.")
    return 1
