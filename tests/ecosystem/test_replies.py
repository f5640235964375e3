"""A language model's reply is read rightly or refused, by `TextEnv` and by the example agent alike."""

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

import card_envs
from agents.language_model import LanguageModelAgent
from card_envs.wrappers import TextEnv, move_in, read_reply
from tests.constants import DRAW, IDS
from tests.playing import play

SETUP = {"button": 0, "deck": "As Ah 9c 5c 2d Ks Kh 9d 5d 2h"}
READ = {
    "raise 6": [
        "Call (1 chip) or raise? Answer: raise 6",
        "<think>Maybe fold.</think>raise 6",
        "Maybe\nfold\n</think>\n\nraise 6",
        "<THINK>a <think>call</think> fold</THINK> <answer>\n raise 6\n</answer>",
        "<answer>raise 6</answer>",
        r"\boxed{raise 6}",
        r"So the answer is $\boxed{\text{raise } 6}$.",
        r"\[ \boxed{\textbf{Raise\ to\ 6}} \]",
        '{"action": "raise", "amount": 6}',
        '```json\n{"reasoning": "I fold. {no}", "action": "Raise", "amount": 6.0}\n```',
        '{"action": {"type": "raise", "amount": "6"}, "rejected": {"action": "fold"}}',
        '<answer>{"move": "raise 6", "amount": 6}</answer>',
        "raise 6 chips",
        "Check my cards. Call costs 1.\nraise 6",
        "With a pair of aces, I raise to 6.",
        "Folding is bad, so I'll raise to 6",
        "[THINK]fold[/THINK]Conclusion: raise 6",
        "I'll raise it to $6, because a pair is ahead.",
        "I’m going to raise to 6!",
        "I will raise. Raise to 6.",
        "I should call. But my pair is good.\nraise 6",
        "### Final answer:\n\n**Raise 6**\n\nExplanation: to call would be too timid.",
    ],
    "call": [
        "I call",
        "Call 1",
        "call 2",
        "I call the big blind. The raise can come later.",
        "Fold? No. I choose to call.",
        "My move is: 'call'",
        "The best move is to call, since it costs only 1.",
        '{"action": "call", "amount": 0}',
        "- call (it costs 1)",
    ],
    "fold": ["I fold my hand.", '{"action": "fold", "amount": null}', "Fold. My cards are poor."],
    "all-in": ["I go all in!", "Let's go all-in", "ALL-IN", "I am all in"],
}
REFUSED = [
    "",
    "<think>Let me see.\nOne option: fold",
    "<think>fold</think>",
    "<think>hm</think>call<think>or\nfold",
    "One option: fold",
    "Worst move: fold",
    "Opponent's move: call",
    "The worst thing to do is:\nfold",
    "Your legal moves:\n  fold",
    "seat 1: call",
    "Fold?",
    "I should not\nfold",
    r"Not \boxed{fold}.",
    "[THINK]hm\nfold",
    "fold (this would be a mistake)",
    "If he raises it is too dear, so I fold.",
    "Raise 6. Make it 10.",
    "Raise 6. Raise by 10.",
    "I won't fold.",
    "Don't fold",
    "If he raises, I fold.",
    "I call if he checks",
    "call or fold",
    "Call (or fold)",
    "Call, fold, or raise",
    "I call because it is cheap, but maybe I should fold",
    "fold\ncall\nraise 6",
    "1. fold\n2. call",
    "I fold. I call.",
    "Fold. No, wait: call it.",
    "Fold. That would be a mistake.",
    "I fold. Then again, let us see him call.",
    "Answer: fold\nAnswer: call",
    "Answer: raise 6\nAnswer: raise 60",
    "<answer>fold</answer> Actually, I'd rather stay.",
    r"<answer>fold</answer> \boxed{call}",
    "<answer>fold",
    '{"action": "fold", "action": "call"}',
    '{"options": [{"action": "fold"}], "action": "ca',
    '{"action": "raise", "by": 4}',
    '{"action": "raise", "amount": 6.5}',
    '{"a":' * 5000,
    "raise",
    "raise by 4",
    "raise 6 big blinds",
    "raise 6.5",
    "call 50",
    "check and raise",
]


def first_move(reply):
    """As `TextEnv` plays it; None if it is refused."""
    env = TextEnv(gym.make(DRAW, players=2, opponents="caller", on_illegal="raise"), tries=2)
    env.reset(seed=0, options=SETUP)
    refused = env.step(reply)[4]["illegal_action"]
    assert refused == (not env.unwrapped.game.history())
    return None if refused else env.unwrapped.game.history()[0][1]


def agents_move(reply):
    game = card_envs.new_game(DRAW, 0, players=2, setup=SETUP)
    try:
        game.play(LanguageModelAgent(lambda prompt: reply).choose(game))
    except ValueError:
        return None
    return game.history()[0][1]


@pytest.mark.parametrize(("move", "reply"), [(move, reply) for move, replies in READ.items() for reply in replies])
def test_a_clear_reply_is_read(move, reply):
    assert first_move(reply) == agents_move(reply) == move


@pytest.mark.parametrize("reply", REFUSED, ids=lambda reply: reply[:40])
def test_an_unclear_reply_is_refused(reply):
    assert first_move(reply) is agents_move(reply) is None


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("I discard the 9c, 5c and 2d as I want trips.", "discard 9c, 5c 2d"),
        ("discard 2d As", "discard 2d As"),
        ('{"action": "discard", "cards": ["9c", "5c"]}', "discard 9c 5c"),
        ("discard 9c (and 5c)", "discard 9c (and 5c)"),
        ("I stand pat with my pair.", "stand pat"),
        ("I'll draw a card.", "draw"),
        ("Bet 1,000 chips", "Bet 1000"),
        ("Hm.\nMove: e4", "e4"),
    ],
)
def test_the_moves_of_other_phases_and_games(reply, move):
    assert read_reply(reply) == move_in(reply) == move


@pytest.mark.parametrize(
    "reply",
    ["discard 9c\n5c", "discard 9c. And 5c.", "discard 9c (low) and 5c", "I discard 9c, since it is low, and 5c"],
)
def test_a_discard_is_never_read_in_part(reply):
    game = play(card_envs.new_game(DRAW, 0, players=2, setup={"button": 1, "deck": "9c 5c"}), "call, check")
    assert game.read("discard 9c 5c")
    with pytest.raises(ValueError):
        game.read(read_reply(reply))


@pytest.mark.parametrize(
    "piece", ["{", "\\boxed{", "<answer>", " ", "so ", "(", "call ", "call. ", "\n", "my ", "#", "1 ", "raise 1,"]
)
def test_a_model_that_repeats_itself_for_ever_is_answered(piece):
    assert move_in(piece * 50_000 + "?") not in ("fold", "raise")


TAGS = ["<think>", "</think>", "<answer>", "</answer>", "\\boxed{"]
PIECES = [*TAGS, *'{}().?"\n', '{"action":', "Answer:", "I", "fold"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map(" ".join))
def test_no_reply_gives_a_move_that_it_does_not_name(reply):
    assert first_move(reply) in (None, "fold" * ("fold" in reply))


@pytest.mark.parametrize(("options", "move"), [({"limit": "fixed"}, "raise 4"), ({"stacks": 3}, "all-in")])
def test_a_raise_needs_no_size_where_there_is_only_one(options, move):
    game = play(card_envs.new_game(DRAW, 0, players=2, **options), "raise")
    assert game.history()[0][1] == move


def test_the_example_of_a_raise_is_legal():
    game = card_envs.new_game(DRAW, 0, blinds=[10, 20], min_bet="auto")
    with pytest.raises(ValueError, match="as in 'raise 40'"):
        game.play("raise")


@pytest.mark.parametrize("env_id", IDS)
def test_the_rules_come_first_on_request(env_id):
    env = TextEnv(gym.make(env_id), rules=True)
    prompt, game = env.reset(seed=0)[0], env.unwrapped.game
    assert prompt == game.prompt(0, rules=True) and prompt in env.observation_space
    assert prompt.startswith("Rules:") and prompt.endswith(game.prompt(0)) and len(prompt) > len(game.prompt(0)) + 200
    assert gym.make(env.spec).reset(seed=0)[0] == prompt


def test_the_rules_are_those_in_force():
    assert "adds 2 in the first round and 4" in card_envs.new_game(DRAW, limit="fixed").prompt(rules=True)
    assert "nobody has to call" in card_envs.new_game(DRAW, final_call="optional").prompt(rules=True)
