import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    """27 points writes its results into the working folder."""
    monkeypatch.chdir(tmp_path)
