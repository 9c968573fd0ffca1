import pytest


@pytest.fixture
def save(tmp_path):
    def write(text, name="votes.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write
