import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.model import AssignmentError, time_limit
from grader.model.time_limit import TimeLimit


@pytest.fixture(params=["main thread", "other thread", "no timers or thread clocks"])
def limited(request, monkeypatch):
    """Runs a function under a short limit, in each of the ways that platforms allow."""
    monkeypatch.setattr(time_limit, "MOST_CPU", 0.1)
    if request.param.startswith("no timers"):
        monkeypatch.delattr(signal, "setitimer", raising=False)
        monkeypatch.delattr(time, "pthread_getcpuclockid", raising=False)

    def run(function, **options):
        with TimeLimit("the check", __file__, **options):
            return function()

    if request.param != "other thread":
        yield run
        return
    with ThreadPoolExecutor(1) as pool:
        yield lambda function, **options: pool.submit(run, function, **options).result()


def spin(pause=0):
    end = time.monotonic() + 20  # It ends by itself, should the limit fail.
    while time.monotonic() < end:
        if pause:
            time.sleep(pause)


def test_a_loop_is_stopped_and_its_line_named(limited):
    with pytest.raises(AssignmentError, match=r"the check was stopped after 0.1 s of CPU \(line"):
        limited(spin, waits=True)
    assert limited(lambda: 7) == 7


def test_a_loop_that_sleeps_is_stopped(limited):
    with pytest.raises(AssignmentError, match="1 s on the clock"):
        limited(lambda: spin(pause=0.1))


def test_waiting_on_a_sandbox_is_free(limited):
    assert limited(lambda: time.sleep(1.2), waits=True) is None


def test_a_verdict_reached_by_swallowing_the_stop_does_not_count(limited):
    def check():
        try:
            spin()
        except BaseException:
            return False

    with pytest.raises(AssignmentError, match="was stopped"):
        limited(check)


def test_an_inner_limit_leaves_the_outer_one_running(limited):
    def scenario():
        with TimeLimit("an inner check", __file__):
            pass
        spin()

    with pytest.raises(AssignmentError, match="^the check was stopped"):
        limited(scenario)
