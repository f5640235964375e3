"""Hands of five-card draw as PokerStars saves them, each made into the deal that a record would hold.

The player who was dealt to takes seat 0. Cards that the room never showed are made up, and so must play no part in a
verdict. A sum of money is counted in cents.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from card_envs import checks
from card_envs._util.limits import MAX_SEATS
from card_envs.game import Game, Step, new_game, steps_of
from card_envs.records.deal import Deal, rewards_between

__all__ = ["deal_from", "hands_in", "is_header"]

MOST_LINES = 2000  # of one hand
RANKS, SUITS, HAND_SIZE = "23456789TJQKA", "shdc", 5
LIMITS = {"No Limit": "none", "Pot Limit": "pot", "Limit": "fixed"}

_SUM = r"[^\w\s(]?([0-9][0-9,]{0,18}(?:\.[0-9]{1,2})?)"
_CARDS = r"\[([^\]]*)\]"
_HEADER = re.compile(r"PokerStars [A-Za-z ]{0,30}#([0-9]{1,20}): *(.*)")
_GAME = re.compile(r"5 Card Draw (No Limit|Pot Limit|Limit)\b")
_STAKES = re.compile(rf"\({_SUM}/{_SUM}(?: - {_SUM} Cap)?")
_SEAT = re.compile(rf"Seat ([0-9]{{1,2}}): (.+?) \({_SUM} in chips")
_POST = re.compile(rf"posts (the ante|small blind|big blind|small & big blinds) {_SUM}( and is all-in)?")
_MOVE = re.compile(rf"(fold|check|call|bet|raise|discard|stand)s\b(?: \S+ to)?(?: {_SUM})?(?: cards?)?(?: {_CARDS})?")


def is_header(line: str) -> bool:
    return bool(_HEADER.match(line))


def hands_in(lines: Iterable[tuple[int, str]]) -> Iterator[list[str]]:
    """The lines of each hand. What stands before the first is passed over."""
    hand: list[str] = []
    for _, line in lines:
        if is_header(line):
            yield from [hand] * bool(hand)
            hand = [line]
        elif 0 < len(hand) < MOST_LINES:
            hand.append(line[:1000])
    yield from [hand] * bool(hand)


def deal_from(lines: list[str], number: int) -> Deal:
    """A ValueError says why the hand can't be reviewed."""
    header = _HEADER.match(lines[0])
    assert header
    try:
        return _History(header[2], lines[1:]).deal(number)
    except ValueError as error:
        raise ValueError(f"#{header[1]}: {error}") from None


@dataclass
class _Player:
    name: str
    seat: int
    chips: int
    is_dealt_in: bool = False
    has_won: bool = False
    dealt: list[str] = field(default_factory=list)
    thrown: list[str] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    draws: int = 0


class _History:
    def __init__(self, title: str, lines: list[str]) -> None:
        if not (game := _GAME.search(title)):
            raise ValueError(f"it is another game than five-card draw: {checks.brief(title.partition(' (')[0])}")
        if not (stakes := _STAKES.search(title, game.end())):
            raise ValueError("its first line names no stakes")
        self.limit, self.is_money = LIMITS[game[1]], not stakes[0][1].isdigit() or "." in stakes[0]
        self.stakes = [self.chips(stake) for stake in stakes.groups() if stake]
        self.players: dict[str, _Player] = {}
        self.posts: list[tuple[_Player, str, int, bool]] = []
        self.moves: list[tuple[_Player, str]] = []
        self.hero: _Player | None = None
        self.pot = -1
        is_summary = False
        for line in lines:
            is_summary |= line == "*** SUMMARY ***"
            (self._read_summary if is_summary else self._read)(line)
        if self.pot < 0:
            raise ValueError("it is cut off before its summary")

    def chips(self, words: str) -> int:
        whole, _, cents = words.partition(".")
        if not re.fullmatch(r"[0-9]+|[0-9]{1,3}(,[0-9]{3})+", whole) or (cents and not self.is_money):
            raise ValueError(f"{words} is not a sum as PokerStars writes them")
        return int(whole.replace(",", "") + cents.ljust(2 * self.is_money, "0"))

    def _speaker(self, line: str, before: str, after: str) -> tuple[_Player | None, str]:
        """The player whose name stands between those words at the start, and the rest. One name may begin another."""
        names = [name for name in self.players if line.startswith(f"{before}{name}{after}")]
        name = max(names, key=len, default="")
        return self.players.get(name), line[len(before + name + after) :]

    def _read(self, line: str) -> None:
        if not (self.posts or self.moves) and (seat := _SEAT.match(line)):
            self.players[seat[2]] = _Player(seat[2], int(seat[1]), self.chips(seat[3]))
        elif player := self._speaker(line, "Dealt to ", " [")[0]:
            cards = re.findall(_CARDS, line.removeprefix(f"Dealt to {player.name}")) or [""]
            (player.drawn if player.dealt else player.dealt).extend(cards[-1].split())
            self.hero = player
        elif player := self._speaker(line, "", " collected ")[0]:
            player.has_won = True
        else:
            player, rest = self._speaker(line, "", ": ")
            if player:
                self._read_deed(player, rest)

    def _read_deed(self, player: _Player, words: str) -> None:
        if post := _POST.match(words):
            self.posts.append((player, post[1], self.chips(post[2]), bool(post[3])))
        elif move := _MOVE.match(words):
            verb, number, cards = move.groups()
            if verb in ("bet", "raise", "discard") and not number:
                raise ValueError(f"the move {checks.brief(words)} can't be read")
            if verb == "discard":
                player.draws, player.thrown = checks.whole("a draw", int(number), 1, HAND_SIZE), (cards or "").split()
            self.moves.append((player, f"{verb} {self.chips(number)}" if verb in ("bet", "raise") else verb))
        elif shown := re.match(f"shows {_CARDS}", words):
            player.shown = shown[1].split()
        player.is_dealt_in |= bool(post or move)

    def _read_summary(self, line: str) -> None:
        if pot := re.match(f"Total pot {_SUM}", line):
            self.pot = self.chips(pot[1])
        elif shown := re.match(rf"Seat ([0-9]{{1,2}}): .* (?:mucked|showed) {_CARDS}", line):
            for player in self.players.values():
                player.shown = shown[2].split() if player.seat == int(shown[1]) else player.shown

    def deal(self, number: int) -> Deal:
        seated = sorted((player for player in self.players.values() if player.is_dealt_in), key=lambda one: one.seat)
        if self.hero is None or self.hero not in seated:
            raise ValueError("no cards were dealt to you")
        checks.whole("the number of players", len(seated), 2, MAX_SEATS)
        seated = seated[seated.index(self.hero) :] + seated[: seated.index(self.hero)]
        options, button = self._table(seated)
        setup = {"button": button, "deck": " ".join(self._deck(seated))}
        start = new_game("draw", 0, setup=setup, **options)
        steps = list(self._steps(start, seated))
        end = steps[-1].after
        winners = [any(end.state.pot_winners[: end.state.pot_count] >> seat & 1) for seat in range(len(seated))]
        if (pot := int(end.state.pots[: end.state.pot_count].sum())) != self.pot:
            raise ValueError(f"its bets make a pot of {pot:,}, and its summary has {self.pot:,}")
        if winners != [player.has_won for player in seated]:
            raise ValueError("by the cards that it shows, the pot would go to another player")
        fields = {
            "id": start.env_id,
            "options": start.ruleset.options,
            "names": [player.name.encode(errors="replace").decode() for player in seated],
            "agents": ["human"] * len(seated),
            "seed": 0,
            "setup": setup,
            "deal": 1,
            "moves": [(before.seat, before.move_text(move)) for before, move, _ in steps],
            "rewards": rewards_between(start, end),
            "done": True,
            "is_money": self.is_money,
        }
        return Deal(number, fields, start, steps)

    def _table(self, seated: list[_Player]) -> tuple[dict[str, Any], int]:
        """The options and the button. The blinds place it, since the room may leave it at an empty seat."""
        blinds = [post for post in self.posts if post[1] != "the ante"]
        if [kind for _, kind, *_ in blinds] != ["small blind", "big blind"]:
            raise ValueError("our rules have one small and one big blind, and it has a dead, extra or missing one")
        (small_player, _, small, is_small_short), (_, _, big, is_big_short) = blinds
        big = self.stakes[self.limit != "fixed"] if is_big_short else big
        small = max(small, big // 2 if self.limit == "fixed" else self.stakes[0]) if is_small_short else small
        options = {
            "players": len(seated),
            "stacks": [min([player.chips, *self.stakes[2:]]) for player in seated],
            "ante": max((chips for _, kind, chips, _ in self.posts if kind == "the ante"), default=0),
            "blinds": [small, big],
            "min_bet": big,
            "limit": self.limit,
        }
        return options, (seated.index(small_player) - (len(seated) > 2)) % len(seated)

    def _deck(self, seated: list[_Player]) -> list[str]:
        """Fills in the cards that are unknown. A hand that lost unseen gets the worst that is left."""
        hero, *others = seated
        if len(hero.dealt) != HAND_SIZE or not len(hero.drawn) == len(hero.thrown) == hero.draws:
            raise ValueError("it doesn't name all of your cards")
        for player in others:
            player.shown = player.shown if len(player.shown) == HAND_SIZE else []
        known = hero.dealt + hero.drawn + [card for player in others for card in player.shown]
        unknown = [rank + suit for rank in RANKS for suit in SUITS if rank + suit not in known]
        if sum(HAND_SIZE + player.draws for player in seated) > len(RANKS) * len(SUITS):
            raise ValueError("the deck ran out, and the order of the reshuffled cards is unknown")
        folded = [player for player, move in self.moves if move == "fold"]
        for player in others:
            if not (player.shown or player in folded):
                player.shown = _worst_hand(unknown)
                unknown = [card for card in unknown if card not in player.shown]
        for player in others:
            final = player.shown or [unknown.pop() for _ in range(HAND_SIZE)]
            player.drawn, player.thrown = final[: player.draws], [unknown.pop() for _ in range(player.draws)]
            player.dealt = final[player.draws :] + player.thrown
        draws = [card for player, move in self.moves if move == "discard" for card in player.drawn]
        return [card for player in seated for card in player.dealt] + draws

    def _steps(self, game: Game, seated: list[_Player]) -> Iterator[Step]:
        for player, move in self.moves:
            try:
                if game.done or seated[game.seat] is not player:
                    raise ValueError("it is not their turn")
                steps = steps_of(game, " ".join([move, *player.thrown * (move == "discard")]))
            except ValueError as error:
                raise ValueError(f"our rules don't let {checks.brief(player.name)} {move}: {error}") from None
            yield from steps
            game = steps[-1].after
        if not (self.moves and game.done):
            raise ValueError("its moves stop before the hand is over")


def _worst_hand(cards: list[str]) -> list[str]:
    """No pair, straight or flush, as low as these cards allow."""
    ranks = [place for place, rank in enumerate(RANKS) if any(card[0] == rank for card in cards)]
    for places in sorted(combinations(ranks, HAND_SIZE), key=lambda places: places[::-1]):
        choices = [[card for card in cards if card[0] == RANKS[place]] for place in places]
        hand = [same[-(turn % 2)] for turn, same in enumerate(choices)]
        if places[-1] - places[0] >= HAND_SIZE and len({card[1] for card in hand}) > 1:
            return hand
    return cards[:HAND_SIZE]
