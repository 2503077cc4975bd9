"""Time a scenario's step, and a million calls to a function that was passed as an argument."""

import time

from grader.confine import open_runner
from grader.grading.trials import ask
from grader.model import Program
from grader.spec import load_spec

STEPS, CALLS, REPEATS = 5000, 1_000_000, 5
SPEC = f'''
from grader import case, observe, scenario, task

K = 1.5

@task(points=1, examples=[case(f=lambda x: K * x * x, n={CALLS})])
def summed(f, n):
    """Add up."""

@task(points=1)
class Counter:
    """Count."""

@scenario("Counter")
def counting(student, rng):
    add = student.Counter().add
    for _ in range({STEPS}):
        count = add(1)
    observe("count", count)
'''
SUBMISSION = """
def summed(f, n):
    return sum(f(k) for k in range(n))

class Counter:
    count = 0

    def add(self, k):
        self.count += k
        return self.count
"""


def fastest(work):
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    summed, counter = load_spec("timing", SPEC, "spec.py").tasks
    here = {}
    exec(SUBMISSION, here)
    f = summed.examples[0].arguments["f"].content
    native = fastest(lambda: here["summed"](f, CALLS))
    with open_runner() as runner, runner.start(Program.module(SUBMISSION)) as session:
        assert ask(session, counter, counter.examples[0], 20).value == {"count": STEPS}
        assert ask(session, summed, summed.examples[0], 20).value == here["summed"](f, CALLS)
        step = fastest(lambda: ask(session, counter, counter.examples[0], 20)) / STEPS
        passed = fastest(lambda: ask(session, summed, summed.examples[0], 20))
    print(f"One step of a scenario: {1000 * step:.3f} ms")
    print(f"A million calls: {passed:.3f} s, {passed / native:.2f} times as long as in one process")


if __name__ == "__main__":
    main()
