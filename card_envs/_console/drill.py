"""`card-envs drill`: a question at its table, then the verdict, and at the end the score."""

from dataclasses import replace

from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._console.terminal import Terminal
from card_envs._console.turn import verdict_block
from card_envs._display.look import FAINT, NOTICE
from card_envs._play.coach import warm_up
from card_envs._play.drill import Drill, Question
from card_envs._story import Story, presentation_of

NO_HINT = Text("A drill gives no hints. Answer, and the coach will explain.", NOTICE)


def run(drill: Drill, screen: Terminal) -> None:
    if screen.is_interactive:
        warm_up(drill.ruleset.env_id)  # so that any compiling is announced in plain view
    question = drill.question()
    try:
        with screen.taken_over():
            while question:
                _ask(drill, question, screen)
                question = drill.question()
    finally:
        screen.say(Text(drill.score["words"], "bold"))


def _ask(drill: Drill, question: Question, screen: Terminal) -> None:
    game = question.game
    show = presentation_of(game.env_id)(game.ruleset, question.names, screen.look)
    dialog, story = Dialog(screen, show), Story(show)
    story.dealt(question.start)
    for step in question.steps:
        story.moved(*step)
    scene = story.scene(game, game.seat)

    def understand(typed: str) -> str:
        if not typed:
            raise ValueError("type a move, or help")
        game.read(move := show.translate(game, typed))
        return move

    place = f"Question {question.number} of {drill.count}{', from your mistakes' * question.is_own}"
    keys = [key for key in dialog.keys(show.keys(game)) if key[1] != "hint"]
    verdict = dialog.ask(
        replace(scene, keys=keys), place, lambda typed: drill.answer(understand(typed)), lambda: [NO_HINT]
    )
    block = verdict_block(show, game, verdict)
    if screen.redraws:
        prompt = Text(f"{drill.score['right']} of {question.number} right. Press Enter to go on", FAINT)
        dialog.ask(replace(scene, told=len(scene.story), verdict=block), prompt, str)
        screen.show(dialog.page("drill", ["Dealing the next question."]))
    else:
        screen.say(*block, "")
