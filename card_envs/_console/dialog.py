"""Asking people things. `help`, `hint`, `rules` and `quit` work at every prompt."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from rich.text import Text

from card_envs._console.terminal import Leaving, Terminal
from card_envs._display.drawing import Block, columns, heading
from card_envs._display.look import FAINT, KEY, NOTICE
from card_envs._display.presentation import Presentation
from card_envs._display.screen import Scene, paragraphs
from card_envs._util.words import listed

Answer = TypeVar("Answer")

YES_OR_NO = {"yes": True, "no": False}


class Dialog:
    def __init__(
        self,
        screen: Terminal,
        show: Presentation,
        other_keys: Sequence[tuple[str, str]] = (),
        on_leaving: str = "leave",
    ) -> None:
        """`help` lists `other_keys`, if there are any, in place of the game's."""
        self.screen, self.show, self.other_keys, self.on_leaving = screen, show, other_keys, on_leaving

    @property
    def quit_key(self) -> str:
        return "q" if self.other_keys else self.show.quit_key

    def ask(
        self,
        scene: Scene,
        prompt: Text | str,
        understand: Callable[[str], Answer],
        hint: Callable[[], Block] | None = None,
        letters: bool = True,
    ) -> Answer:
        """Ask until `understand` raises no ValueError. Without `letters`, only whole words are commands."""
        screen = self.screen
        for page in screen.overflow(scene) if screen.redraws else []:
            self.pause(page, "for more")
        notice: Block = []
        screen.show(scene)
        while True:
            repaint, notice = functools.partial(screen.show, scene, notice), []
            try:
                typed = screen.read(Text.assemble(prompt, (" > ", KEY)), repaint)
                command = self._command(typed, letters)
                if command == "hint":
                    if hint and screen.redraws:  # a solve may take seconds
                        screen.show(scene, [Text("The coach is thinking.", FAINT)])
                    notice = hint() if hint else [Text("Hints are for a move, and there is none to make now.", NOTICE)]
                elif command:
                    self.pause(self.rules() if command == "rules" else self._help(), "to go back")
                else:
                    return understand(typed)
            except ValueError as error:
                reason = screen.look.safe(str(error))
                notice = [Text(f"{reason[:1].upper()}{reason[1:]}.", NOTICE)]
            if screen.redraws:
                screen.show(scene, notice)
            else:
                screen.say(*notice)

    def choose(self, scene: Scene, prompt: str, answers: Mapping[str, Answer], default: str = "") -> Answer:
        """The answer for a word or its first letter. Enter gives the word `default`, if there is one."""

        def understand(typed: str) -> Answer:
            for word, answer in answers.items():
                if (typed.lower() or default) in (word, word[0]):
                    return answer
            raise ValueError(f"type {listed([word[0] for word in answers], 'or')}")

        return self.ask(scene, prompt, understand)

    def confirm(self, scene: Scene, question: str, default: str = "") -> bool:
        keys = {"yes": "[Y/n]", "no": "[y/N]", "": "[y/n]"}[default]
        return self.choose(scene, f"{question} {keys}", YES_OR_NO, default)

    def pause(self, scene: Scene, purpose: str) -> None:
        """Show a scene. Wait for Enter only if the next one would replace it."""
        if self.screen.redraws:
            self.ask(scene, Text(f"Press Enter {purpose}", FAINT), str)
        else:
            self.screen.show(scene)

    def keys(self, own: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        return [
            *own,
            ("h", "hint"),
            ("?", "help"),
            (self.quit_key, "quit") if self.quit_key else ("quit", ""),
        ]

    def page(self, title: str, texts: Sequence[Text | str]) -> Scene:
        """A scene without a table."""
        look, place = self.screen.look, [self.show.title, title]
        if self.screen.redraws:
            return Scene(lambda: [heading(look, place)], paragraphs(texts))
        return Scene(story=paragraphs([heading(look, place), "", *texts]))

    def rules(self, *more: str) -> Scene:
        texts = [*self.show.rules(), *more, "At any prompt you can type help, hint, rules or quit."]
        spaced = self.page("rules", [text for words in texts for text in (words, "")][:-1])
        return self.page("rules", texts) if self.screen.redraws and self.screen.overflow(spaced) else spaced

    def _help(self) -> Scene:
        keys = self.other_keys or [
            *self.show.all_keys(),
            ("h, hint", "get advice on this move"),
            ("?, help", "show this page"),
            ("rules", "show the rules"),
            (", ".join(filter(None, [self.quit_key, "quit"])), self.on_leaving),
        ]
        table = columns([(Text(typed, KEY), meaning) for typed, meaning in keys], "<<")
        return self.page("keys", [*table, "", "Follow each with Enter. Capitals make no difference."])

    def _command(self, typed: str, letters: bool) -> str | None:
        word = typed.lower()
        if letters and word:
            word = {"h": "hint", "?": "help", self.quit_key: "quit"}.get(word, word)
        if word in {"quit", "exit"}:
            raise Leaving
        return word if word in {"help", "hint", "rules"} else None
