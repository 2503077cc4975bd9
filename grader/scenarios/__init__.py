"""Scenarios: an author's test code runs here, and drives the submission through stand-ins."""

from grader.scenarios.playing import observe, play

__all__ = ["observe", "play"]
