"""Files of JSON Lines, in which each line names its format and version."""

import codecs
import contextlib
import io
import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from card_envs import checks
from card_envs._util.files import expanded
from card_envs._util.limits import MAX_RECORD_LINE

__all__ = ["RECORD", "RESULTS", "Appender", "parse_line", "read_lines"]

MAX_DIGITS = 100
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Format(NamedTuple):
    name: str
    version: int


RECORD = Format("card-envs record", 1)
RESULTS = Format("card-envs results", 1)


class Appender:
    """Adds whole lines to a file. Making one creates the file, so that a bad path shows before anything is played."""

    def __init__(self, path: str | os.PathLike[str], format: Format) -> None:
        self.path, self.format = expanded(path).absolute(), format
        if self.path.is_file():
            self._refuse_other_content()
        self.path.open("ab").close()

    def append(self, fields: dict[str, Any]) -> None:
        """Write one line, or leave the file as it was."""
        line = self._encoded(fields)
        try:
            with self.path.open("a+b" if self.path.is_file() else "ab", buffering=0) as file:
                _write_whole(file, line)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def ends_with(self, fields: dict[str, Any]) -> bool:
        """Whether an `append` that was interrupted got its line written."""
        if not self.path.is_file():  # a pipe can't be read back
            return True
        line = self._encoded(fields)
        with self.path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - len(line), 0))
            return file.read() == line

    def _encoded(self, fields: dict[str, Any]) -> bytes:
        line = json.dumps({"format": self.format.name, "version": self.format.version, **fields}, ensure_ascii=False)
        if not line.isprintable():  # JSON escapes only some of the characters that command a terminal or end a line
            line = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)
        if len(line) > MAX_RECORD_LINE:
            raise ValueError(f"{self.path}: a line may have at most {MAX_RECORD_LINE:,} characters, not {len(line):,}")
        return line.encode() + b"\n"

    def _refuse_other_content(self) -> None:
        with self.path.open("rb") as file:
            start = file.read(MAX_RECORD_LINE)
        if start.startswith(_UTF16_MARKS):
            raise ValueError(f"can't add to {self.path}: it is in UTF-16; save it as UTF-8")
        first = start.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0].rstrip()
        ours = first.startswith(b"{") and self.format.name.encode() in first
        cut_off = (b'{"format": "' + self.format.name.encode()).startswith(first)
        if not (ours or cut_off):
            raise ValueError(f"can't add to {self.path}: it is not a {self.format.name} file")


def _write_whole(file: io.FileIO, content: bytes) -> None:
    size = file.seek(0, os.SEEK_END) if file.readable() else 0
    if size:
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":  # a cut-off line mustn't spoil this one
            content = b"\n" + content
    written = 0
    try:
        while written < len(content):
            written += file.write(content[written:])
    except BaseException:
        with contextlib.suppress(OSError):
            file.seek(size)
            if content.startswith(file.read(len(content) + 1)):  # all ours, so no other writer loses a line
                file.truncate(size)
        raise


def read_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank, with their numbers. One that is too long comes cut short, and is the last."""
    with expanded(path).open("rb") as raw:
        yield from lines_in(raw)


def lines_in(raw: io.BufferedReader) -> Iterator[tuple[int, str]]:
    encoding = "utf-16" if raw.peek(2).startswith(_UTF16_MARKS) else "utf-8"
    text = io.TextIOWrapper(raw, encoding, errors="replace" if encoding == "utf-16" else "surrogateescape")
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_LINE + 1), ""), start=1):
        if len(line.removesuffix("\n")) > MAX_RECORD_LINE:
            yield number, line
            return
        if line := line.strip().strip("\ufeff\x1a").strip():  # joined files have a BOM in the middle
            yield number, line


def parse_line(line: str, format: Format) -> dict[str, Any]:
    if len(line) > MAX_RECORD_LINE:
        raise ValueError(f"a line may have at most {MAX_RECORD_LINE:,} characters")
    try:
        fields = json.loads(line, object_pairs_hook=_without_repeats, parse_int=_whole_number)
        line.encode()
    except json.JSONDecodeError as error:
        cause = "is cut off" if line.startswith("{") and _ends_early(error) else f"is not JSON at column {error.colno}"
        if line in {"{", "["}:
            cause = "is cut off, or the file was laid out anew; it needs one whole object on each line"
        raise ValueError(f"the line {cause}") from None
    except UnicodeError:
        raise ValueError("the line is not in UTF-8") from None
    except RecursionError:
        raise ValueError("the line is nested too deeply") from None
    if not isinstance(fields, dict) or fields.get("format") != format.name:
        raise ValueError(f"the line is not a {format.name}")
    version: Any = fields.get("version")
    if isinstance(version, bool) or not isinstance(version, int | float):
        raise ValueError(f"the line's version must be a number, such as {format.version}, not {checks.brief(version)}")
    if version != format.version:
        cause = f"the line is of version {checks.brief(version)}, and this card-envs reads {format.version}"
        raise ValueError(f"{cause}: upgrade it" if checks.is_whole(version) and version > format.version else cause)
    return fields


def _ends_early(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or not any(mark in error.doc[error.pos :] for mark in ",]}")


def _whole_number(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise ValueError(f"a number may have at most {MAX_DIGITS} digits")
    return int(digits)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {checks.brief(key)} appears twice")
        fields[key] = value
    return fields
