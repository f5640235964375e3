"""The two poker games: their options, and what they offer to the rest of the library."""

import random
import re
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

from card_envs import checks
from card_envs._util.limits import MAX_CHIPS, MAX_COUNT, MAX_SEATS, MAX_SIMULATIONS
from card_envs.engine.driver import Rules, compile_rules, slot_dtype
from card_envs.engine.inputs import Encoder
from card_envs.engine.jit import Array, Record
from card_envs.engine.ruleset import Note, Ruleset, lower_case
from card_envs.games.poker import bots, draw_encoding, encoding, moves, observation, recall, restrictions, rules, text
from card_envs.games.poker.cards import DECK_SIZE, names, parse_cards
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.redeal import redeal
from card_envs.games.poker.state import ACTIONS, CALL, LIMITS, NOT_YET, STATE

MEAN_RANDOM_STACK = 100
# At these values they are left out of `options`, so that a release without them can still read the game's records.
LATER_OPTIONS: dict[str, Any] = {"limit": "none", "level_hands": 10, "top_up": False}

_RULES = Rules(
    begin=rules.begin,
    play=rules.play,
    write_mask=rules.write_mask,
    passive_move=rules.passive_move,
    observe=observation.observe,
    bot_at_table=bots.bot_at_table,
    bot_from_observation=bots.bot_from_observation,
    idle_action=CALL,
)


class Poker(Ruleset):
    """The original game: draw, bet, draw, bet."""

    two_draws = True
    defaults: ClassVar[dict[str, Any]] = {
        "players": 4,
        "stacks": 100,
        "ante": 1,
        "blinds": None,
        "min_bet": 2,
        "final_call": "optional",
        "episode": "hand",
        "max_hands": 1000,
        "advice": True,
        **LATER_OPTIONS,
    }
    observation_options = ("advice",)
    setup_keys = ("button", "deck")

    kernels = compile_rules(_RULES)
    slot = slot_dtype(STATE, ACTIONS)
    action_count = ACTIONS
    layout = observation.LAYOUT
    observation_version = "poker-1"

    bots: ClassVar = {"advisor": bots.ADVISOR, "caller": bots.CALLER, "bluffer": bots.BLUFFER}
    bots_with_effort: ClassVar = {"advisor": MAX_SIMULATIONS}
    baseline = "advisor"
    hidden_information = True
    restrictions: ClassVar = {
        "sensible": restrictions.sensible,
        "sound": restrictions.sound,
        "counted": restrictions.counted,
    }
    translations: ClassVar = {("advice", True): observation.add_advice, ("advice", False): observation.remove_advice}
    encoders: ClassVar = {
        "ranges": Encoder(encoding.encode, encoding.FEATURES, encoding.VARIANTS),
        "draws": Encoder(draw_encoding.encode, draw_encoding.FEATURES, draw_encoding.VARIANTS),
    }
    reward_unit = "chips"
    reliable_episodes = 2000  # an all-in once in 500 hands can carry half of the mean

    def __init__(self, env_id: str, options: Mapping[str, Any]) -> None:
        super().__init__(env_id, options)
        usual = _usual_min_bet(self.options["ante"], self.options["blinds"])
        if "min_bet" not in options and usual > (bet := self.options["min_bet"]):
            message = f"the smallest bet is still {bet}, where these stakes usually have {usual:,}: set min_bet='auto'"
            warnings.warn(message, stacklevel=1)

    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        options = LATER_OPTIONS | lower_case(options)
        players = checks.whole("players", options["players"], 2, MAX_SEATS)
        ante, blinds = checks.whole("ante", options["ante"], 0, MAX_CHIPS), _check_blinds(options["blinds"])
        checked = {
            "players": players,
            "stacks": _check_stacks(options["stacks"], players),
            "ante": ante,
            "blinds": blinds,
            "min_bet": _check_min_bet(options["min_bet"], _usual_min_bet(ante, blinds)),
            "final_call": checks.one_of("final_call", options["final_call"], ["optional", "required"]),
            "episode": checks.one_of("episode", options["episode"], ["hand", "match", "tournament"]),
            "max_hands": checks.whole("max_hands", options["max_hands"], 1, MAX_COUNT),
            "advice": checks.flag("advice", options["advice"]),
            "limit": checks.one_of("limit", "none" if options["limit"] is None else options["limit"], LIMITS),
            "level_hands": checks.whole("level_hands", options["level_hands"], 1, MAX_COUNT),
            "top_up": checks.flag("top_up", options["top_up"]),
        }
        return {name: value for name, value in checked.items() if (name, value) not in LATER_OPTIONS.items()}

    @property
    def tables(self) -> Array:
        return tables.load()

    def option_fields(self) -> dict[str, Any]:
        options = LATER_OPTIONS | self.options
        stacks = MEAN_RANDOM_STACK if options["stacks"] == "random" else options["stacks"]
        stacks = stacks if isinstance(stacks, list) else [stacks] * self.players
        small_blind, big_blind = options["blinds"] or (0, 0)
        return {
            **{name: options[name] for name in ("ante", "min_bet", "max_hands", "advice", "top_up")},
            "two_draws": self.two_draws,
            "first_stacks": stacks + [0] * (MAX_SEATS - self.players),
            "random_stacks": options["stacks"] == "random",
            "small_blind": small_blind,
            "big_blind": big_blind,
            "final_call_required": options["final_call"] == "required",
            "is_match": options["episode"] != "hand",
            "limit": LIMITS.index(options["limit"]),
            "level_hands": options["level_hands"] if options["episode"] == "tournament" else 0,
            "first_stakes": [options["ante"], small_blind, big_blind, options["min_bet"]],
            "staged_button": NOT_YET,
        }

    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if "button" in setup:
            fields["staged_button"] = checks.whole("button", setup["button"], 0, self.players - 1)
        if "deck" in setup:
            top = parse_cards(setup["deck"])
            fields["deck"] = top + [card for card in range(DECK_SIZE) if card not in top]
            fields["staged_cards"] = len(top)
        return fields

    def parse(self, state: Record, text: str) -> list[int]:
        return [moves.parse(state, text)]

    def move_text(self, state: Record, move: int) -> str:
        return moves.move_text(state, move)

    def describe(self, state: Record, seat: int) -> str:
        return text.describe(state, seat)

    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        redeal(state, self.tables[0], seat, shuffler)

    def public_text(self, state: Record, move: int) -> str | None:
        return moves.public_text(move)

    def view(self, state: Record, seat: int) -> str:
        return recall.view(state["hands"].item(seat))

    def imagine_notes(self, state: Record, seat: int, public: list[Note], shuffler: random.Random) -> list[Note]:
        return recall.imagine(state, seat, public, shuffler)

    def describe_moves(self, state: Record, actions: list[int]) -> list[str]:
        return moves.describe_legal(state)

    def shown(self, state: Record) -> dict[int, str]:
        return {seat: names(cards) for seat, cards in enumerate(state.shown.tolist()) if cards}

    @property
    def is_fixed_limit(self) -> bool:
        return self.options.get("limit") == "fixed"

    @property
    def trained_suffix(self) -> str:
        if self.is_fixed_limit:
            return "-fixed"
        return "-required" if self.two_draws and self.options["final_call"] == "required" else ""


class FiveCardDraw(Poker):
    """The card-room game: bet, draw, bet."""

    two_draws = False
    defaults: ClassVar = Poker.defaults | {"ante": 0, "blinds": [1, 2], "final_call": "required"}


def _check_stacks(stacks: Any, players: int) -> int | str | list[int]:
    if isinstance(stacks, str):
        if stacks != "random":
            raise ValueError(f"stacks must be a number, one number per seat, or 'random', not {checks.brief(stacks)}")
        return stacks
    if not checks.is_list(stacks):
        return checks.whole("stacks", stacks, 1, MAX_CHIPS)
    if len(stacks) != players:
        raise ValueError(f"stacks must have one number for each of the {players} players, not {len(stacks)}")
    return [checks.whole("each of the stacks", stack, 1, MAX_CHIPS) for stack in stacks]


def _usual_min_bet(ante: int, blinds: list[int] | None) -> int:
    return (blinds and blinds[1]) or min(2 * ante, MAX_CHIPS) or 1


def _check_min_bet(min_bet: Any, usual: int) -> int:
    if isinstance(min_bet, str) and min_bet == "auto":
        return usual
    return checks.whole("min_bet, unless it is 'auto',", min_bet, 1, MAX_CHIPS)


def _check_blinds(blinds: Any) -> list[int] | None:
    if isinstance(blinds, str) and (stakes := re.fullmatch(r"([0-9]{1,12}) */ *([0-9]{1,12})", blinds)):
        blinds = [int(stake) for stake in stakes.groups()]
    if blinds is None or (checks.is_list(blinds) and len(blinds) == 0):
        return None
    if not checks.is_list(blinds) or len(blinds) != 2:
        raise ValueError(f"blinds must be two numbers, small and big, or None, not {checks.brief(blinds)}")
    big = checks.whole("the big one of the blinds", blinds[1], 0, MAX_CHIPS)
    return [checks.whole("the small one of the blinds", blinds[0], 0, big), big]
