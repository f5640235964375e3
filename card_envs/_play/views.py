"""What some seats may see of a table, as plain data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from card_envs._display.coach import SELDOM
from card_envs._display.presentation import News, Position, Presentation
from card_envs._story import Story
from card_envs._util.probabilities import played_chances
from card_envs.game import Game, Step

MAX_TOLD = 100  # sentences; a game of SET has no limit on misses


def seen(show: Presentation, game: Position, viewers: Sequence[int], news: Sequence[News]) -> dict[str, Any]:
    """A sentence's `tone` is its colour at the console, if it has one."""
    told = [
        {"topic": topic, "text": sentence.plain, "tone": str(sentence.spans[-1].style) if sentence.spans else ""}
        for topic, sentence in news[-MAX_TOLD:]
    ]
    board = show.view(game, viewers)
    return {"title": show.title, "names": show.full_names, "viewers": list(viewers), "board": board, "news": told}


def ending(story: Story, viewers: Sequence[int]) -> dict[str, Any]:
    """Of the oldest finished deal."""
    chapter = story.finished[0]
    assert chapter.final is not None
    outcome = [sentence.plain for sentence in story.show.outcome(chapter.final)]
    return seen(story.show, chapter.final, viewers, chapter.news) | {"outcome": outcome}


def frames(show: Presentation, start: Game, steps: Sequence[Step], viewers: Sequence[int]) -> list[dict[str, Any]]:
    """One deal: before its first step, and after each."""
    story = Story(show)
    story.dealt(start)
    shown = [seen(show, start, viewers, story.current.news)]
    for step in steps:
        story.moved(*step)
        shown.append(ending(story, viewers) if story.finished else seen(show, step.after, viewers, story.current.news))
    return shown


def chances_of(agent: Any, game: Game) -> dict[str, float]:
    """Of the agent's moves here, the likeliest first. Empty if it doesn't tell."""
    chances: Any = Counter()
    if hasattr(agent, "strategy"):
        chances.update({str(move): float(each) for move, each in agent.strategy(game.resample(game.seat, 0)).items()})
    elif hasattr(agent, "probabilities"):
        each = played_chances(agent, game.observation()[None], game.action_mask()[None])[0]
        for action in game.legal_actions():
            chances[game.move_text(action)] += float(each[action])
    return {move: chance for move, chance in chances.most_common() if chance > SELDOM}
