"""Speed yardstick: OpenSpiel's Pig to 100, between its random bots. Needs `pip install open_spiel`.

Prints one JSON line, with the rolls and choices that it plays in a second.

    python open_spiel_pig.py 10000
"""

import importlib
import json
import sys
import time

pyspiel = importlib.import_module("pyspiel")
game = pyspiel.load_game("pig", {"players": 2, "winscore": 100, "horizon": 100_000})
bots = [pyspiel.make_uniform_random_bot(player, 1 + player) for player in range(2)]
states = [game.new_initial_state() for _ in range(int(sys.argv[1]))]

start = time.perf_counter()
for seed, state in enumerate(states):
    pyspiel.evaluate_bots(state, bots, seed)
seconds = time.perf_counter() - start
print(json.dumps({"actions_per_second": sum(len(state.history()) for state in states) / seconds}))
