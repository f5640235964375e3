"""Imports that need an extra."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtraError(ImportError):
    pass


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turn a missing module into one line that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        cure = f'in your clone of card-envs, run pip install ".[{extra}]"'
        message = f"this needs {error.name or 'a package'}, which is not installed: {cure}"
        raise MissingExtraError(message, name=error.name) from None
