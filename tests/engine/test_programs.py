"""A stored sample of the random programs that `make oracle` runs on PyTorch and on minigrad."""

import json
from collections import Counter
from pathlib import Path

from programs import on_minigrad

PROGRAMS = [
    json.loads(x) for x in Path(__file__).with_name("programs.jsonl").read_text().splitlines()
]


def test_no_program_silently_differs_and_most_agree_to_the_end():
    runs = [on_minigrad(program) for program in PROGRAMS]
    assert [run for run in runs if run[0].startswith(("differs", "changed"))] == []
    assert Counter(verdict for verdict, _ in runs)["agrees"] > 0.8 * len(PROGRAMS) >= 200


def test_the_comparison_notices_a_small_difference():
    first, *rest = PROGRAMS[0]
    nudged = first | {"line": first["line"] + "; t0.data[0, 0] += 1e-4"}
    assert on_minigrad([nudged, *rest])[0] == "differs"
