"""Change the working folder, which belongs to the process and not to a thread."""

import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

# Held by whoever changes what all threads share: the working folder, the random state.
TURN = threading.RLock()


@contextmanager
def inside(folder: Path) -> Iterator[None]:
    """Work in `folder` for a block: `with inside(data): np.loadtxt("x.txt")`."""
    with TURN, chdir(folder):
        yield
