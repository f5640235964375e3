"""The rules of poker once more, in slow and plain Python that shares nothing with the engine but `evaluate_hand`.

It is a generator: it yields each turn, and is sent the move.
"""

from typing import NamedTuple

from card_envs.games.poker import evaluate_hand


class Turn(NamedTuple):
    seat: int
    drawing: bool
    may_fold: bool
    owed: int = 0
    raises: range = range(0)  # the legal totals for this round
    menu: tuple = (None,) * 5  # the totals of actions 34 to 38


class Hand:
    def __init__(self, stacks, button, two_draws, ante, blinds, min_bet, final_call):
        self.stacks, self.button, self.first_stacks = stacks, button, list(stacks)
        self.two_draws, self.ante, self.blinds, self.min_bet = two_draws, ante, blinds, min_bet
        self.optional = final_call == "optional"
        self.remaining = [seat for seat in self.clockwise(button) if stacks[seat]]
        self.staked = [0] * len(stacks)
        self.cards = {}  # the test fills these in

    def clockwise(self, after):
        return [(after + 1 + step) % len(self.stacks) for step in range(len(self.stacks))]

    @property
    def pot(self):
        return sum(self.first_stacks) - sum(self.stacks)

    def pay(self, seat, chips):
        chips = min(chips, self.stacks[seat])
        self.stacks[seat] -= chips
        self.staked[seat] += chips
        return chips

    def with_chips(self):
        return [seat for seat in self.remaining if self.stacks[seat]]

    def menu(self, highest, smallest, all_in, pot):
        totals = [smallest, highest + pot // 2, highest + pot, highest + 2 * pot]
        offered = [
            total if smallest <= total < all_in and total not in totals[:size] else None
            for size, total in enumerate(totals)
        ]
        return range(min(smallest, all_in), all_in + 1), (*offered, all_in)

    def turns(self):
        for seat in self.remaining:
            self.pay(seat, self.ante)
        bets, after, highest = [0] * len(self.stacks), self.button, 0
        if self.blinds:
            small, after = self.remaining[::-1] if len(self.remaining) == 2 else self.remaining[:2]
            bets[small], bets[after] = self.pay(small, self.blinds[0]), self.pay(after, self.blinds[1])
            highest = self.blinds[1]
        if self.two_draws:
            yield from self.draw()
        yield from self.ordinary_round(bets, after, highest)
        yield from self.draw()
        if self.optional:
            yield from self.optional_round()
        else:
            yield from self.ordinary_round([0] * len(self.stacks), self.button, 0)
        self.settle()

    def draw(self):
        for seat in list(self.remaining):
            if len(self.remaining) > 1 and (yield Turn(seat, True, self.two_draws)) == "fold":
                self.remaining.remove(seat)

    def ordinary_round(self, bets, after, highest):
        if len(self.remaining) == 1:
            return
        full_raise, acted_at, queue = self.min_bet, {}, self.clockwise(after)
        while queue and len(self.remaining) > 1:
            seat = queue.pop(0)
            owed, all_in = min(highest - bets[seat], self.stacks[seat]), bets[seat] + self.stacks[seat]
            if seat not in self.with_chips() or (owed == 0 and self.with_chips() == [seat]):
                continue
            may_raise = (
                all_in > highest
                and (seat not in acted_at or highest - acted_at[seat] >= full_raise)
                and any(bets[rival] + self.stacks[rival] > highest for rival in self.remaining if rival != seat)
            )
            sizes = self.menu(highest, highest + full_raise, all_in, self.pot + owed) if may_raise else ()
            move = yield Turn(seat, False, self.two_draws or owed > 0, owed, *sizes)
            if move == "fold":
                self.remaining.remove(seat)
            elif move == "call":
                bets[seat] += self.pay(seat, owed)
            else:
                bets[seat] += self.pay(seat, move - bets[seat])
                full_raise, highest = max(full_raise, move - highest), move
                queue = self.clockwise(seat)[:-1]
            acted_at[seat] = highest
        self.pay(bets.index(max(bets)), sorted(bets)[-2] - max(bets))

    def optional_round(self):
        seats = self.with_chips()
        for seat in seats if len(seats) > 1 else []:
            if len(self.remaining) == 1:
                return
            move = yield Turn(seat, False, self.two_draws, 0, *self.menu(0, self.min_bet, self.stacks[seat], self.pot))
            if move == "fold":
                self.remaining.remove(seat)
            elif move != "call":
                self.stacks[seat] -= move

    def settle(self):
        layers = sorted({self.staked[seat] for seat in self.remaining})
        up_to = [sum(min(stake, layer) for stake in self.staked) for layer in layers[:-1]] + [self.pot]
        strengths = {seat: evaluate_hand(self.cards[seat]).strength for seat in self.remaining}
        for layer, chips, below in zip(layers, up_to, [0, *up_to], strict=False):
            eligible = [seat for seat in self.remaining if self.staked[seat] >= layer]
            winners = [seat for seat in eligible if strengths[seat] == max(map(strengths.get, eligible))]
            share, odd = divmod(chips - below, len(winners))
            for place, seat in enumerate(winners):
                self.stacks[seat] += share + (place < odd)
