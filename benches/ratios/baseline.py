"""Speed yardstick: the script that a designer would write instead of using tabletune.

Plays the benchmark challenge die by die, and tallies only wins and trouble. Prints one JSON line;
the rate leaves out start-up and compilation.

    python baseline.py python 100000
    NUMBA_NUM_THREADS=2 python baseline.py numba 20000000     # needs `pip install numba`
"""

import json
import sys
import time
from collections.abc import Callable
from random import random
from typing import TYPE_CHECKING, Any, TypeVar

Function = TypeVar("Function")

ENGINE, TRIALS = sys.argv[1], int(sys.argv[2])
if ENGINE == "numba" and not TYPE_CHECKING:
    from numba import njit, prange
    from numpy import int64, zeros
else:
    prange, int64 = range, int

    def zeros(length: int, kind: type[int]) -> list[int]:
        return [kind()] * length

    def njit(**_options: Any) -> Callable[[Function], Function]:
        return lambda function: function


PLAYERS, BLUE, PILE, LIMIT, CHUNKS = 4, 2, 28, 16, 64
READY, MARKED, ERASED = 0, 1, 2  # items[2 * seat + rank - 1]


@njit(inline="always")
def find(items: list[int], seat: int, seats: int, state: int, rank: int) -> int:
    for step in range(seats):
        slot = 2 * ((seat + step) % PLAYERS) + rank - 1
        if items[slot] == state:
            return slot
    return -1


@njit()
def erase(items: list[int], seat: int, seats: int, best: bool) -> int:
    """Erase the best or the cheapest item among `seats` players from `seat`; return its rank, or 0."""
    for order in range(4):
        major, minor = order // 2, order % 2
        rank = 2 - major if best else 1 + minor
        state = MARKED - (minor if best else major)
        slot = find(items, seat, seats, state, rank)
        if slot >= 0:
            items[slot] = ERASED
            return rank
    return 0


@njit()
def lose_stuff(items: list[int], seat: int, trouble: int) -> None:
    if trouble == 1:
        slot = find(items, seat, PLAYERS, READY, 1)
        if slot < 0:
            slot = find(items, seat, PLAYERS, READY, 2)
        if slot >= 0:
            items[slot] = MARKED
    elif trouble <= 4:
        erase(items, seat, PLAYERS if trouble == 4 else 1, trouble > 2)
    else:
        while trouble > 0:
            rank = erase(items, seat, PLAYERS, False)
            trouble = trouble - rank if rank else 0


@njit()
def challenge(items: list[int], rolls: list[int]) -> tuple[int, int]:
    for seat in range(PLAYERS):
        items[2 * seat] = items[2 * seat + 1] = READY
        rolls[seat] = 0
    pile, total, due, next_roll, lasting = PILE, 0, 0, 0, 0
    everyone = (1 << PLAYERS) - 1
    while True:
        this_round = 0
        for seat in range(PLAYERS):
            me = 1 << seat
            yellow = max(3 - rolls[seat], 0)
            rolls[seat] += 1
            for rank in (2, 1):
                if items[2 * seat + rank - 1] == READY:
                    items[2 * seat + rank - 1] = MARKED
                    yellow += rank
                    break
            success_on = 5 if (next_roll | this_round | lasting) & me else 4
            next_roll &= ~me
            red = successes = trouble = fours = fives = sixes = 0
            for die in range(1 + BLUE + yellow):
                face = int(random() * 6) + 1
                if die == 0:
                    red = face
                successes += face >= success_on
                trouble += (die <= BLUE) & (face <= 3)
                fours += (face == 4) & (face >= success_on)
                fives += face == 5
                sixes += face == 6
            row = min(trouble, 5)
            if red == 2 and row:
                lose_stuff(items, seat, trouble)
            elif red == 3 and row == 2:
                next_roll |= me
            elif red == 3 and row > 2:
                lasting |= me
            elif red == 4:
                due += 3 * (row == 2 or row == 4)
                pile += trouble if row == 5 else 3 * (row > 2)
            elif red == 5:
                successes -= successes if row == 5 else fours * (row > 1) + fives * (row > 2) + sixes * (row > 3)
            elif red == 6 and row == 2:
                next_roll |= 1 << (seat + 1) % PLAYERS
            elif red == 6 and row == 3:
                this_round = everyone
            elif red == 6 and row == 4:
                next_roll = everyone
            elif red == 6 and row == 5:
                lasting = everyone
            total += trouble
            pile -= successes
            if total > LIMIT or (red == 1 and row == 5):
                return 0, total
            if pile <= 0:
                return 1, total
            if red == 5 and row == 5:
                break
        total += PLAYERS
        if total > LIMIT:
            return 0, total
        pile, due = pile + due, 0


@njit(parallel=True)
def simulate(per_chunk: int) -> tuple[int, int]:
    wins = trouble = 0
    for _chunk in prange(CHUNKS):
        items, rolls = zeros(2 * PLAYERS, int64), zeros(PLAYERS, int64)
        for _trial in range(per_chunk):
            won, total = challenge(items, rolls)
            wins += won
            trouble += total
    return wins, trouble


simulate(1)
start = time.perf_counter()
wins, trouble = simulate(TRIALS // CHUNKS)
seconds = time.perf_counter() - start
played = TRIALS // CHUNKS * CHUNKS
print(json.dumps({"win": wins / played, "trouble": trouble / played, "trials_per_second": played / seconds}))
