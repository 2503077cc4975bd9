"""The gradebook works where SQLite's write-ahead log cannot."""

import os

import pytest
from records import OUTLINE, result

from grader.gradebook import Gradebook


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
@pytest.mark.parametrize("earlier", [[], ["ana"]])
def test_without_shared_memory_a_new_or_a_moved_gradebook_works(tmp_path, earlier):
    path = tmp_path / "gradebook.sqlite"
    for key in earlier:
        with Gradebook(path) as book:
            book.save("lines", key, "f", result())
    os.mkfifo(f"{path}-shm")  # It opens, and then cannot be sized or mapped.
    with Gradebook(path) as book, Gradebook(path) as other:
        book.describe(OUTLINE)
        book.save("lines", "bia", "f", result())
        assert [grade.student.key for grade in other.grades("lines")] == [*earlier, "bia"]
