"""Keep pools of processes working on Python 3.14, where Linux no longer forks them by default."""

import sys


def fork_by_default() -> None:
    """Only a fork has a submission's functions: no other process can import them.

    Not `set_start_method`, which may be called only once, and the submission may call it.
    """
    if sys.platform == "linux" and sys.version_info >= (3, 14):
        from multiprocessing import context

        context._default_context._default_context = context._default_context.get_context("fork")
