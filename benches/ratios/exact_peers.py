"""Speed yardsticks for exact answers. They need `pip install stormpy icepool`.

Prints one JSON line, with the answer and the milliseconds that it took once the library was loaded and warm.

    python exact_peers.py storm
    python exact_peers.py icepool
"""

import importlib
import json
import sys
import time
from pathlib import Path


def storm() -> float:
    """The fewest turns that solitaire Pig takes on average."""
    stormpy = importlib.import_module("stormpy")
    program = stormpy.parse_prism_program(str(Path(__file__).with_name("pig.prism")))
    questions = stormpy.parse_properties('Rmin=? [F "won"]', program)
    model = stormpy.build_model(program, questions)
    return float(stormpy.model_checking(model, questions[0]).get_value(model.initial_states[0]))


def icepool(sides: int) -> float:
    """The mean of the highest three of ten dice."""
    return float(importlib.import_module("icepool").d(sides).pool(10).highest(3).sum().mean())


is_storm = sys.argv[1] == "storm"
# icepool remembers its answers, so it is warmed up on other dice.
found = storm() if is_storm else icepool(2)
start = time.perf_counter()
found = storm() if is_storm else icepool(10)
print(json.dumps({"answer": found, "milliseconds": 1000 * (time.perf_counter() - start)}))
