import pytest
from handouts import means, means_zip, unpacked  # noqa: F401


@pytest.fixture
def folder(means_zip, tmp_path):  # noqa: F811
    return unpacked(means_zip(), tmp_path / "my homework")


@pytest.fixture
def pasta(means_zip, tmp_path):  # noqa: F811
    """The same handout, in Portuguese."""
    return unpacked(means_zip("pt-BR"), tmp_path / "lição")
