"""Reviews, which run in the background while the page asks how far they are."""

import contextlib
import logging
import secrets
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

from card_envs import checks, games
from card_envs._display.look import Look
from card_envs._play.history import lines_of, played_matches
from card_envs._play.review import Review, load, review
from card_envs._play.views import frames
from card_envs._story import presentation_of
from card_envs._util.limits import MAX_SEATS
from card_envs._web.limits import MAX_HANDS, MAX_KEPT, MAX_UPLOAD

Kept = TypeVar("Kept")

COACH = threading.Lock()  # it judges one decision at a time
LISTED = 12  # matches
GIST = ("deal", "move", "played", "best", "loss", "situation", "kind")


def keep(kept: dict[str, Kept], item: Kept) -> dict[str, str]:
    """Under a new key, in place of the oldest if there are too many."""
    kept[key := secrets.token_hex(6)] = item
    for old in list(kept)[:-MAX_KEPT]:
        kept.pop(old, None)
    return {"key": key}


def find(kept: dict[str, Kept], key: Any, kind: str) -> Kept:
    if (item := kept.get(checks.text(f"a {kind}", key))) is None:
        raise ValueError(f"that {kind} is no longer kept; start it again")
    return item


class Job(threading.Thread):
    def __init__(self, content: bytes, name: str, seat: Any, against: Any) -> None:
        super().__init__(daemon=True)
        self.content, self.title, self.against = content, name, against
        self.seat = checks.whole("the seat", seat, 0, MAX_SEATS - 1)
        self.done = self.total = 0
        self.result: Review | None = None
        self.error = ""

    def run(self) -> None:
        try:
            hands = load(self.content, self.seat, MAX_HANDS, self.title)
            self.content, self.total = b"", len(hands.deals)
            notes = [*hands.notes, *[f"Only the last {MAX_HANDS} are reviewed here."] * (self.total == MAX_HANDS)]
            with COACH:
                self.result = review(
                    hands.deals, hands.seat, 0, self._progress, against=self.against, skipped=hands.skipped, notes=notes
                )
        except ValueError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger("uvicorn.error").exception("A review failed")
            self.error = "the review failed; the server's terminal has the details"

    def _progress(self, done: int) -> None:
        self.done = done
        if self.error:
            raise ValueError(self.error)
        COACH.release()
        time.sleep(0.002)  # so that a hint needn't wait for the whole review
        COACH.acquire()


class Reviews:
    def __init__(self, record: Path) -> None:
        self.record, self.jobs = record, dict[str, Job]()

    def played(self) -> dict[str, Any]:
        matches, deals = played_matches(self.record), Counter[str]()
        for match in matches:
            deals[match.game] += len(match.lines)
        listed = [
            {"key": each.key, "game": each.game, "names": each.names, "people": each.people, "deals": len(each.lines)}
            for each in matches[: -LISTED - 1 : -1]
        ]
        return {"games": deals.most_common(), "matches": listed, "most_bytes": MAX_UPLOAD}

    def of_record(self, game: Any, match: Any = None, seat: Any = 0, against: Any = "reference") -> dict[str, str]:
        """One match, or else all of that game. Only a person's seat can be looked into."""
        name, chosen = games.find(game).name, list[int]()
        for each in reversed(played_matches(self.record)):
            if each.game == name and match in (None, each.key) and seat in each.people and len(chosen) < MAX_HANDS:
                chosen += each.lines
        return self._start(Job(lines_of(self.record, chosen), "your record", seat, against))

    def of_file(self, content: bytes, /, name: Any = "", seat: Any = 0, against: Any = "reference") -> dict[str, str]:
        return self._start(Job(content, checks.text("a name", name) or "the file", seat, against))

    def cancel(self, key: Any) -> None:
        if (job := find(self.jobs, key, "review")).is_alive():
            job.error = "the review was stopped"

    def result(self, key: Any) -> Review:
        if not (result := find(self.jobs, key, "review").result):
            raise ValueError("that review isn't finished")
        return result

    def show(self, key: Any) -> dict[str, Any]:
        job = find(self.jobs, key, "review")
        job.join(0.3)
        if not (result := job.result):
            if job.error:
                raise ValueError(job.error)
            return {"progress": [job.done, job.total]}
        start, report = result.deals[-1].start, result.report()
        mistakes = [{name: each[name] for name in GIST} for each in report["decisions"] if each["mistake"]]
        return {
            "source": job.title,
            "game": games.find(start.env_id).name,
            "name": result.deals[-1].fields["names"][result.seat],
            "unit": start.ruleset.reward_unit,
            "deal_word": presentation_of(start.env_id).deal_word,
            "summary": report["summary"],
            "statistics": report["statistics"],
            "mistakes": mistakes,
            "deals": _listed(result),
        }

    def deal(self, key: Any, line: Any) -> list[dict[str, Any]]:
        """The table before each move, and at the end."""
        result = self.result(key)
        deal, (steps, verdicts) = result.deal(line), zip(*result.steps(line), strict=True)
        show = presentation_of(deal.start.env_id)(deal.start.ruleset, deal.fields["names"], Look())
        shown = zip(frames(show, deal.start, steps, [result.seat]), [*verdicts, None], strict=True)
        return [
            frame | {"move": number, "verdict": verdict}
            for number, (frame, verdict) in enumerate(shown, start=1)
            if number > len(steps) or not show.coach.is_mid_play(steps[number - 1].before)
        ]

    def _start(self, job: Job) -> dict[str, str]:
        for key in list(self.jobs):
            with contextlib.suppress(ValueError):
                self.cancel(key)  # one at a time
        job.start()
        return keep(self.jobs, job)


def _listed(result: Review) -> list[dict[str, Any]]:
    """Deals that stand alone are numbered through. Those of matches keep their numbers, as the table shows them."""
    mistakes, word = (
        Counter(each.deal for each in result.mistakes),
        presentation_of(result.deals[0].start.env_id).deal_word,
    )
    stand_alone = all(deal.fields["deal"] == 1 for deal in result.deals)
    matches, listed = list(dict.fromkeys(deal.start.seed for deal in result.deals)), []
    for place, deal in enumerate(result.deals, start=1):
        number, match = place if stand_alone else deal.fields["deal"], matches.index(deal.start.seed) + 1
        group = "" if stand_alone or len(matches) == 1 else f"match {match}"
        name = f"{word} {number}" + f" of {group}" * bool(group)
        facts = {"line": deal.line, "net": deal.fields["rewards"][result.seat], "mistakes": mistakes[deal.line]}
        listed.append(facts | {"number": number, "group": group, "name": name})
    return listed
