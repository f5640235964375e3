"""Plain files. A crash, a full disk or an interrupt never leaves half of one."""

import contextlib
import errno
import os
import secrets
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ for the home folder. `Path.expanduser` would raise for a name such as ~game.jsonl."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` with `content`, or leave it as it was. An OSError names `path`, not the temporary file."""
    target = Path(os.path.realpath(expanded(path)))  # a link stays a link
    temporary = target.parent / f".{target.name[:50]}.{secrets.token_hex(4)}.tmp"
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):  # a device or a pipe must not be replaced
            raise OSError(errno.EINVAL, "Not a regular file")
        file = temporary.open("xb")
        try:
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with contextlib.suppress(OSError):  # there may be no earlier file, or no permissions on this disk
                temporary.chmod(target.stat().st_mode)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(Path(path))) from None


def check_is_file(path: Path) -> None:
    """Before a read that a pipe would hold up for ever."""
    if not path.is_file():
        raise FileNotFoundError(errno.ENOENT, "it is not a file" if path.exists() else "there is no such file")
