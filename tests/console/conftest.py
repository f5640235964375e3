import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    """Records and results go into the working folder."""
    monkeypatch.chdir(tmp_path)
