"""The record and the results file of a session."""

from datetime import datetime
from pathlib import Path
from typing import Any

from rich.text import Text

from card_envs._display.look import FAINT, NOTICE, Look
from card_envs._util.files import expanded
from card_envs.records.lines import RECORD, RESULTS, Appender


class Files:
    def __init__(self, game: str, keeps_results: bool, record: Path | None, results: Path | None) -> None:
        if results and not keeps_results:
            raise ValueError(f"{game} keeps no results file; use --record")
        self.paths = {"record": record, "results": results or Path(f"{game}-results.jsonl") if keeps_results else None}
        self.record = Appender(record, RECORD) if record else None
        self.results: Appender | None = None
        self.warnings: list[Text] = []
        if not (path := self.paths["results"]):
            return
        if self.record and self.record.path.resolve() == expanded(path).resolve():
            raise ValueError("the record and the results need a file each")
        try:
            self.results = Appender(path, RESULTS)
        except OSError as error:
            if results:
                raise
            # Nobody asked for this file, so a read-only folder is no reason not to play.
            self.paths["results"] = None
            self.warnings.append(Text(f"No results file: {error.strerror}. Choose one with --results.", NOTICE))

    def add_result(self, result: dict[str, Any]) -> None:
        if self.results:
            self.results.append({"time": datetime.now().astimezone().isoformat(timespec="seconds"), **result})

    def notes(self, look: Look) -> list[Text]:
        named = [f"The {kind} file is {look.safe(str(path))}" for kind, path in self.paths.items() if path]
        return [*(Text(words, FAINT) for words in named), *self.warnings]
