"""A failed write leaves the earlier file whole, and nothing else behind."""

import errno
import os
import resource
import signal
import stat

import pytest

from card_envs._util.files import write_atomically


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "policy.safetensors"
    path.write_bytes(b"earlier")
    return path


def assert_untouched(path):
    assert path.read_bytes() == b"earlier" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["new", "Zoë [1].json", "n" * 255, "ñ" * 127, "🂡" * 63])
def test_a_file_of_any_name_is_written_and_replaced(tmp_path, name):
    for content in (b"first", b"second"):
        write_atomically(tmp_path / name, content)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: b"second"}


def test_a_link_and_permissions_outlast_a_write(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("latest")
    link.symlink_to(earlier)
    write_atomically(link, b"later")
    assert link.is_symlink() and earlier.read_bytes() == b"later" and stat.S_IMODE(earlier.stat().st_mode) == 0o600


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        write_atomically(pipe, b"content")
    assert pipe.is_fifo()


def test_a_disk_that_fills_up_halfway(earlier):
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(OSError) as error:
            write_atomically(earlier, bytes(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert error.value.filename == str(earlier)
    assert_untouched(earlier)


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_late_failure_or_an_interrupt(earlier, monkeypatch, step, failure):
    def fail(*arguments):
        raise failure

    monkeypatch.setattr(os, step, fail)
    with pytest.raises(type(failure)):
        write_atomically(earlier, b"later")
    assert_untouched(earlier)


@pytest.mark.parametrize("place", ["missing/file", "policy.safetensors/file", "."])
def test_a_place_that_cannot_be_written_is_named(earlier, place):
    with pytest.raises(OSError) as error:
        write_atomically(earlier.parent / place, b"later")
    assert error.value.filename == str(earlier.parent / place)
    assert_untouched(earlier)
