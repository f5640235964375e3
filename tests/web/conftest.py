import pytest

from tests.web.site import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    site = Site(tmp_path / "record.jsonl")
    yield site
    site.stop()
