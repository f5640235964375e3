"""A game as people follow it: its presentation, and what has happened since they last looked."""

import functools
from collections import deque
from dataclasses import dataclass

from card_envs import games
from card_envs._display.presentation import News, Position, Presentation
from card_envs._display.screen import Scene, Screen
from card_envs._util.defaults import seat_names
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game, ends_deal

MAX_UNTOLD = 1000  # deals; a story that nobody reads mustn't fill the memory


def presentation_of(game: str) -> type[Presentation]:
    """The game's class `Show`, or the plain one if it has none."""
    return games.find(game).part("Show") or Presentation


@dataclass
class Chapter:
    """One deal."""

    news: list[News]
    told: int = 0
    final: Position | None = None


class Story:
    """A table's watcher. It keeps only what is public, and the final positions."""

    def __init__(self, show: Presentation) -> None:
        self.show = show
        self.current = Chapter([])
        self.finished: deque[Chapter] = deque(maxlen=MAX_UNTOLD)

    def dealt(self, game: Game) -> None:
        self.current = Chapter(self.show.opening(game))

    def moved(self, before: Game, move: int, after: Game) -> None:
        if not ends_deal(before, after):
            self.current.news += self.show.narrate(before, move, after)
            return
        self.current.final = self.show.final_position(before, move, after)
        self.current.news += self.show.narrate(before, move, self.current.final)
        self.finished.append(self.current)
        self.current = Chapter([] if after.done else self.show.opening(after))

    def scene(self, game: Position, viewer: int | None, chapter: Chapter | None = None) -> Scene:
        """The table with the news, which then counts as told."""
        chapter = chapter or self.current
        told, chapter.told = chapter.told, len(chapter.news)
        table = functools.partial(self.show.table, game, viewer)
        return Scene(table, chapter.news.copy(), told, history=f"This {self.show.deal_word}")

    def ending(self, viewer: int | None) -> Scene:
        """The oldest finished deal, which then counts as told."""
        chapter = self.finished.popleft()
        assert chapter.final is not None
        scene = self.scene(chapter.final, viewer, chapter)
        scene.verdict = self.show.outcome(chapter.final)
        return scene

    def show_endings(self, screen: Screen, viewer: int | None) -> None:
        while self.finished:
            screen.show(self.ending(viewer))


def story_of(ruleset: Ruleset, viewer: int | None) -> Story:
    """For a table that a program drives, whose seats have no names."""
    return Story(presentation_of(ruleset.env_id)(ruleset, seat_names(ruleset.players, viewer), Screen().look))


class Narrator:
    """Prints a table that a program drives. It holds no terminal, so it can be copied and pickled."""

    def __init__(self, ruleset: Ruleset, viewer: int | None) -> None:
        self.story = story_of(ruleset, viewer)
        self.last_shown: Chapter | None = None

    def tell(self, game: Game, viewer: int) -> None:
        """Print what has happened and how things stand, if there is anything new."""
        screen, story = Screen(), self.story
        story.show_endings(screen, viewer)
        if not (game.done or game.is_out(viewer)):
            scene = story.scene(game, viewer)
            if scene.story[scene.told :] or story.current is not self.last_shown:
                screen.show(scene)
            self.last_shown = story.current
