"""Finding the move in a language model's reply.

Only wording that is known to be harmless is stripped, and the game's own parser must accept the rest. So whatever this
module doesn't understand leads to a refusal, not to another move.
"""

import json
import re
import string
from collections.abc import Iterator
from typing import Any, NamedTuple

from card_envs import checks


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.DOTALL)


_VERBS = r"fold|check|call|bet|raise|all[- ]?in|discard|stand|draw|pass|claim|pick|deal|stop"
_LABELS = r"answer|move|action|decision|choice|response|reply"
_LABEL = rf"(?:(?:my|the|your|final|best|chosen|legal|correct|next|recommended) ){{0,3}}(?:{_LABELS}|final|conclusion)"
_OPERAND = r"(?:\d\S*|[tjqka][shdc♠♥♦♣]?,?|n)"  # an amount or a card
_ARGUMENTS = ("amount", "size", "to", "card", "cards")

_THOUGHT_TAG = _pattern(r"[<\[](/?)(?:think|thinking|thoughts?|reasoning|scratchpad|analysis|reflection)[>\]]")
_MARKED = _pattern(
    rf"<((?:final[_ ])?(?:{_LABELS}))>(?P<tagged>[^<]*)</\1>"
    r"|\\boxed\{(?P<boxed>(?:[^{}]|\{[^{}]*\})*+)\}"
    r"|(?P<json>\{\s*\")"
)
_LATEX = _pattern(r"\\(?:text|math)[a-z]*|\\[ ,;()\[\]]|[{}~]")
_MARKUP = _pattern(r"```\w*\n|[*`\"“”$]|(?<![^\n])(?:#+|[>-]) ")
_SENTENCE_END = _pattern(r"(?<=[.!?;])\s+|\s*\n\s*")
_LABELLED = _pattern(rf"(?:(?:so|therefore|thus),? )?{_LABEL}(?: is(?: to)?:?| ?:)\s*")
_LEAD_IN = _pattern(
    r"(?:(?:so|therefore|thus|ok|okay|sure|well|now|i think|i believe)[,:]? )*"
    r"(?:(?:i(?:'ll|'d| will| would| shall| should|(?:'m| am)(?: going)?| choose| decide| want)?|let's|let me)"
    r"(?: like)?(?: to)?(?: just)?(?: go with| play| choose)?:? )?(?:go (?=all))?"
)
_GROUNDS = _pattern(r"(?:(?:with|given|since|because|based on|considering) [^,]*,|.* so) (?=i\b)")
_PLAIN_MOVE = _pattern(rf"(?:{_VERBS})(?: (?:to|pat|{_OPERAND}))*")
_MORE_OPERANDS = _pattern(rf"(?:(?:and|also|make it) )?(?:{_OPERAND} )*{_OPERAND}")
_REMARK = _pattern(
    r" ?\((?!and\b)|,? (?:because|since|given|for value|as (?:i|it|my|the)|with (?:my|this|a pair)|to (?:see|stay))\b"
)
_HEDGE = _pattern(
    r"\?|\) ?\S|\(not\)|\band (?:\d+|[tjqka])[shdc]\b"
    r"|\b(?:or|if|when|unless|but|instead|actually|maybe|perhaps|otherwise|mistake|kidding)\b"
)
_RETRACTION = _pattern(r"\b(?:actually|wait|instead|second thoughts?|scratch that|my mind|correction|mistake|no,)|^no$")
_NOT_A_CHOICE = _pattern(r"\b(?:not|never|don't|won't|worst|avoid|options?|moves|if)\b")
_NEGATION = _pattern(r"(?:\bnot|\bnever|n't)(?: (?:answer|say|play|choose|to)){0,2}:?$")
_VERB = _pattern(rf"(?<!the )(?<!\ba )(?<!his )(?<!your )(?<!their )\b(?:{_VERBS})\b")
_IDLE_WORDS = _pattern(
    r" (?:(?:it|here|now|chips?|a card|another card|(?:the|this|my) (?:bet|raise|hand|big blind))\b|(?:the|and)(?= ))"
)
_TRIMMINGS = string.whitespace + "'_.!;"


class _Sentence(NamedTuple):
    text: str
    move: str
    """What is left without a label, a lead-in or a remark."""
    is_answer: bool
    """Whether the reply marks it as such."""

    @property
    def states_a_move(self) -> bool:
        return self.is_answer or (bool(_PLAIN_MOVE.fullmatch(self.move)) and not self.text.endswith("?"))

    @property
    def is_bare(self) -> bool:
        return self.states_a_move and bool(_VERB.match(self.text.strip(_TRIMMINGS)))


def read_reply(reply: str) -> str:
    r"""The move that a reply makes, as text for `Game.play`. A ValueError says why there is no telling.

    >>> read_reply("<think>Maybe fold.</think>I'll raise to 6 chips, because my pair is good.")
    'raise to 6'
    >>> read_reply('{"action": "raise", "amount": 6}')
    'raise 6'
    """
    sentences = list(_sentences(_tidied(_without_thoughts(checked_reply(reply)))))
    if not sentences:
        raise ValueError("it names no move")
    stated = [place for place, each in enumerate(sentences) if each.states_a_move]
    if answers := [place for place in stated if sentences[place].is_answer]:
        stated = [place for place in stated if place >= answers[0]]
    elif sentences[-1].is_bare:  # it ends the reasoning, unless it only ends a list of moves
        stated = [place for place in stated if sentences[place].is_bare]
    stated = stated or [len(sentences) - 1]

    move = max((sentences[place].move for place in stated), key=len)
    for other in (sentences[place].move for place in stated):
        if other.lower().replace(" to ", " ") not in (move.lower().replace(" to ", " "), move.lower().split(" ")[0]):
            raise ValueError(f"it names both {checks.brief(other)} and {checks.brief(move)}")
    heading = sentences[stated[0] - 1].text if stated[0] else ""
    if _NEGATION.search(heading) or (not answers and heading.endswith(":") and _NOT_A_CHOICE.search(heading)):
        raise ValueError(f"it doesn't commit to {checks.brief(move)}")
    if any(_casts_doubt(later, move, bool(answers)) for later in sentences[stated[-1] + 1 :]):
        raise ValueError(f"it goes on after {checks.brief(move)}; end with the move")
    return move


def _casts_doubt(later: _Sentence, move: str, is_marked: bool) -> bool:
    """After a marked answer, an explanation may name other moves."""
    if _RETRACTION.search(later.text.strip(_TRIMMINGS)) or _MORE_OPERANDS.fullmatch(later.move):
        return True
    if _VERB.match(later.move):
        return True
    return not is_marked and any(not move.lower().startswith(verb.lower()) for verb in _VERB.findall(later.text))


def checked_reply(reply: Any) -> str:
    if not isinstance(reply, str):
        raise ValueError(f"a reply must be text, not {checks.brief(reply)}")
    return reply


def _without_thoughts(reply: str) -> str:
    """A closing tag without an opening one ends a thought that the prompt began."""
    kept, depth, end = list[str](), 0, 0
    for tag in _THOUGHT_TAG.finditer(reply):
        if not depth:
            kept = [] if tag[1] else [*kept, reply[end : tag.start()]]
        depth, end = max(depth + (-1 if tag[1] else 1), 0), tag.end()
    if depth:
        raise ValueError("its reasoning has no end")
    return "\n".join([*kept, reply[end:]])


def _tidied(reply: str) -> str:
    return (
        "\n".join(" ".join(line.split()) for line in reply.splitlines() if line.strip())
        .replace("’", "'")
        .lstrip("\ufeff")
    )


def _sentences(reply: str) -> Iterator[_Sentence]:
    end = 0
    while marked := _MARKED.search(reply, end):
        yield from _plain_sentences(reply[end : marked.start()])
        if marked["json"]:
            try:
                pairs, end = json.JSONDecoder(object_pairs_hook=tuple).raw_decode(reply, marked.start())
                answers = list(_moves_in_json(pairs))
            except (ValueError, RecursionError):
                raise ValueError("its JSON is broken") from None
        else:
            answers, end = [marked["tagged"] or _LATEX.sub(" ", marked["boxed"] or "")], marked.end()
        for answer in answers:
            yield from (each._replace(is_answer=True) for each in _sentences(answer))
    yield from _plain_sentences(reply[end:])


def _moves_in_json(pairs: tuple[tuple[str, Any], ...], keys: str = _LABELS) -> Iterator[str]:
    given = [part for key, value in pairs if key.lower() in _ARGUMENTS and value for part in checks.as_list(value)]
    words = " ".join(str(part).removesuffix(".0") for part in given)
    for key, value in pairs:
        if re.fullmatch(rf"(?:final_)?(?:{keys})", key.lower()):
            if isinstance(value, tuple):
                yield from _moves_in_json(value, f"{_LABELS}|type")
            else:
                yield str(value) if str(value).endswith(f" {words}") else f"{value} {words}"


def _plain_sentences(text: str) -> Iterator[_Sentence]:
    is_announced = False
    for sentence in _SENTENCE_END.split(_MARKUP.sub(lambda found: "\n" * ("\n" in found[0]), text)):
        if sentence := " ".join(sentence.split()):
            label = _LABELLED.match(sentence)
            move = _core(sentence[label.end() if label else 0 :])
            if move:
                yield _Sentence(sentence, move, bool((label or is_announced) and _VERB.match(move)))
            is_announced = bool(label) and not move


def _core(sentence: str) -> str:
    if (grounds := _GROUNDS.match(sentence)) and not _HEDGE.search(grounds[0]):
        sentence = sentence[grounds.end() :]
    move = _LEAD_IN.sub("", sentence.strip(_TRIMMINGS), count=1)
    if (remark := _REMARK.search(move)) and not _HEDGE.search(move, remark.start()):
        move = move[: remark.start()]
    if _VERB.match(move):
        move = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _IDLE_WORDS.sub("", move))
    return move.strip(_TRIMMINGS)
