"""The coach: advice on a decision, and a verdict on the move that was made. Hints, reviews and drills show these."""

from collections.abc import Sequence

from card_envs._display.advice import SOLVER, Advice, Option, TableAdvice, Verdict, amount
from card_envs._display.coach import Findings, Rating
from card_envs._play import levels
from card_envs._play.judge import Study, judge_of
from card_envs._story import presentation_of
from card_envs._util.words import listed
from card_envs.agents import best_spec
from card_envs.game import Game, new_game

WORTH_TELLING = 0.2  # of the least mistake


def hint(game: Game, specs: Sequence[str] = ()) -> Advice:
    """For the seat to move. `specs` says who sits in each seat, as a record does."""
    study = Study(game)
    advice, advised = _advice(study, None)
    habits = known_agents(game, specs)
    if any(habits[seat] not in ("", study.judge.spec) for seat in study.coach.rivals(game)):
        advice["table"] = _table_advice(study, advised, Study(game, habits=habits))
    return advice


def verdict(game: Game, play: list[int], seed: int = 0, specs: Sequence[str] = ()) -> Verdict:
    """On a legal play. With `specs`, it is judged by what does best against those agents."""
    return verdict_in(Study(game, seed, known_agents(game, specs)), play)


def verdict_in(study: Study, play: list[int]) -> Verdict:
    game, coach, played = study.game, study.coach, study.rate_as_played(play)
    (advice, _), advised, is_mistake = _advice(study, played), study.advised, study.is_mistake(played)
    loss = max(round(advised.value - played.value, 9), 0.0)
    error = advised.error_against(played) if loss else 0.0
    cost = f"{amount(loss)}{f' +/- {amount(2 * error)}' * (error > 0.005)} {advice['unit']}"
    who = "the best response" if study.habits else "the solver" if study.reference == SOLVER else study.reference
    if is_mistake:
        grade, words = "mistake", f"{played.words}. Better: {advised.words}, by {cost}."
    elif played is advised:
        grade, words = "best", f"{played.words}, as {who} would."
    elif study.is_usual(played):
        grade, words = "good", f"{played.words}, as {who} does {played.chance:.0%} of the time."
    elif loss > max(WORTH_TELLING * coach.least_mistake(game), error):
        how = "A little" if advised.beats(played, 0) else "Perhaps"
        grade, words = "inaccurate", f"{played.words}. {how} better: {advised.words}, by {cost}."
    else:
        grade, words = (
            "good",
            f"{played.words}, which is worth {'about' if loss else 'at least'} as much as {advised.words}.",
        )
    return {
        **advice,
        "best": advised.words if loss else played.words,
        "played": played.words,
        "chance": played.chance,
        "loss": loss,
        "standard_error": error,
        "mistake": is_mistake,
        "grade": grade,
        "fault": coach.fault(game, play, advised.play) if is_mistake else "",
        "stake": coach.stake(game)[0],
        "words": f"{grade.capitalize()}: {words}",
    }


def warm_up(env_id: str) -> None:
    """Make a few moves with hints, which between them compile all that a match, a review or a drill needs."""
    for options in presentation_of(env_id).coach.small_tables:
        game = new_game(env_id, 0, **options)
        ruleset = game.ruleset
        specs = [ruleset.baseline, "random", best_spec(ruleset), *levels.specs("easy", ruleset, 1)]
        for spec in specs:
            if not game.done:
                moves = [levels.make_opponent(each, game, 0)(game.observation(), game.action_mask()) for each in specs]
                hint(game, [spec] * game.players)
                game.play(moves[0])


def known_agents(game: Game, specs: Sequence[str]) -> list[str]:
    """For each seat, the spec of an agent that can be played out as it plays, or ""."""
    ruleset = game.ruleset

    def known(spec: str) -> str:
        name = spec.partition(":")[0]
        if name == "trained" or spec in levels.styles(ruleset):
            return spec
        return name if name in ("random", *ruleset.bots) else ""  # an effort changes little but the time

    return [known(spec) for spec in specs] or [""] * game.players


def method_of(reference: str, game: Game) -> str:
    if reference == SOLVER:
        return "The solver judged each choice against the other player's range."
    deals = judge_of(game).coach.deals
    return f"Each choice was played out by {reference}, on {deals:,} deals that fit what the player could know."


def _advice(study: Study, played: Rating | None) -> tuple[Advice, Rating]:
    game, coach, advised = study.game, study.coach, study.advised
    reasons = coach.explain(
        game, Findings(study.ratings, advised, played, study.spot, study.deals, study.judge.play_out)
    )
    advised = advised if played else reasons.better or advised
    advice: Advice = {
        "reference": "best response" if study.habits else study.reference,
        "method": f"Against {_opponents(study)}." if study.habits else method_of(study.reference, game),
        "unit": game.ruleset.reward_unit,
        "situation": coach.situation(game),
        "kind": coach.kind(game),
        "best": advised.words,
        "options": _options(study, advised),
        "why": [*reasons.why, *_on_exploits(study, advised)],
        "rivals": list(reasons.rivals),
        "clues": [] if played else list(reasons.clues),
        "table": None,
    }
    return advice, advised


def _options(study: Study, first: Rating) -> list[Option]:
    game, coach = study.game, study.coach
    return [
        Option(move=words, play=coach.as_move(game, play), chance=chance, value=value, note=coach.note(game, play))
        for play, words, chance, value, _ in sorted(study.ratings, key=lambda rating: rating is not first)
    ]


def _on_exploits(study: Study, advised: Rating) -> list[str]:
    """Why a move that rates higher isn't the advice."""
    top = max(study.ratings, key=lambda rating: rating.value)
    if study.spot or study.habits or not top.beats(advised, study.coach.least_mistake(study.game)):
        return []
    return [f"({top.words.capitalize()} rates higher against {study.reference} itself, which may answer it badly.)"]


def _table_advice(study: Study, advised: Rating, seated: Study) -> TableAdvice:
    """It keeps to the main advice unless that surely loses."""
    best, margin = seated.advised, WORTH_TELLING * study.coach.least_mistake(study.game)
    main = seated.rate(advised.play)
    usual = [seated.rate(rating.play) for rating in study.ratings if study.is_usual(rating)]
    is_beaten, worst = best.beats(main, margin), min(usual, key=lambda rating: rating.value)
    is_mixed = main.beats(worst, margin)
    if is_beaten:
        words = f"{best.words} does best: {amount(best.value - main.value)} more than {advised.words}"
    elif is_mixed:
        words = f"always {advised.words}: {worst.words} is worth {amount(main.value - worst.value)} less"
    else:
        words = f"{advised.words} is right too"
    return {
        "best": best.words if is_beaten else advised.words,
        "differs": is_beaten or is_mixed,
        "words": f"Against {_opponents(seated)}, {words}.",
        "options": _options(seated, best if is_beaten else main),
    }


def _opponents(study: Study) -> str:
    styles, specs = levels.styles(study.game.ruleset), list(dict.fromkeys(study.habits.values()))
    if len(specs) == 1 and specs[0] in styles:
        return f"{styles[specs[0]].name}, who {styles[specs[0]].flaw}"
    return listed([styles[spec].name if spec in styles else spec for spec in specs])
