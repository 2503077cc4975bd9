"""Make `np.random.seed(0)` in a scenario seed the submission's draws too, as in one process.

States travel inwards only: a submission's draws must not change the scenario's later inputs.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.values.digest import hashed


class Seeding:
    def __init__(self) -> None:
        self._seeded = False  # Reading the states is slow, and most scenarios never seed.
        self._sent: int | None = None

    @contextmanager
    def watching(self) -> Iterator[None]:
        seeders = [(module, module.seed) for module in (random, np.random)]
        for module, seeder in seeders:
            vars(module)["seed"] = self._noting(seeder)
        try:
            yield
        finally:
            for module, seeder in seeders:
                vars(module)["seed"] = seeder

    def changed_states(self) -> tuple[Any, Any] | None:
        """Python's and numpy's, if the scenario has seeded or drawn since they were last sent."""
        if not self._seeded:
            return None
        python, numpy = random.getstate(), np.random.get_state()
        last, self._sent = self._sent, hash((python, hashed(numpy)))
        return None if last == self._sent else (python, numpy)

    def _noting(self, seeder: Callable[..., None]) -> Callable[..., None]:
        def seed(*args: Any, **options: Any) -> None:
            self._seeded, self._sent = True, None
            seeder(*args, **options)

        return seed
