"""Run random programs on PyTorch and minigrad, and store a sample. `make oracle` runs this.

    python scripts/compare_programs.py [PROGRAMS [FIRST_SEED]]

It fails if any program silently differs, or if fewer than four in five agree to the end.
"""

import json
import random
import re
import runpy
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import torch

TESTS = Path(__file__).parents[1] / "tests"
shared = runpy.run_path(str(TESTS / "programs.py"))
STORED, LENGTH = 250, 14

# Each line is filled in at random: a and b are tensors, w is a held array, and k is a number.
VIEWS = ["{a}.T", "{a}[0]", "{a}[-1]", "{a}[1:]", "{a}[:]", "{a}[..., 0]", "{a}[..., ::2]"]
VIEWS += ["{a}[None]", "{a}.reshape(-1)", "{a}.reshape(-1, 1)", "{a}.detach()", "{a}"]
RESULTS = ["{a} * {k}", "{a} + {b}", "{a} * {b}", "{a} - {b}", "{a} / (2 + {b}**2)", "{a} @ {b}"]
RESULTS += ["{a}**2", "{a}.tanh()", "{a}.relu()", "{a}.sigmoid()", "{a}.sum()", "{a}.mean(0)"]
RESULTS += ["-{a}", "{a}[[1, 0, 1]]", "{a}[..., [1, 0]]", "{a}.softmax(-1)", "{a}.abs()"]
WRITES = ["{a} += {k}", "{a} *= {k}", "{a} -= {b}", "{a} += {b}", "{a} *= {b}", "{a} /= 2"]
WRITES += ["{a}[0] = {k}", "{a}[0] = {b}", "{a}[...] = {b}", "{a}[0] += {b}", "{a}[1:] *= {k}"]
WRITES += ["{a} **= 2", "{a}[[1, 0]] = {k}", "{a}[{a} > 0] = {k}", "{a} -= 0.1 * {a}.grad"]
DATA = ["{a}.data[...] = {k}", "{a}.data -= {k}", "{a}.data = {a}.data * {k}", "{w} *= {k}"]
DATA += ["{held} = {a}.data", "{a}.data = {b}.data", "{a}.data = {w}", "{a}.data[0] += {k}"]
DATA += ["{a}.data -= 0.1 * {a}.grad", "{a}.grad *= {k}", "{held} = {a}.grad", "{a}.grad = None"]
KINDS = {
    "view": (4, ["{new} = " + x for x in VIEWS]),
    "result": (4, ["{new} = " + x for x in RESULTS]),
    "quiet": (1, ["with no_grad(): {new} = " + x for x in VIEWS + RESULTS]),
    "write": (3, WRITES),
    "quiet write": (3, ["with no_grad(): " + x for x in WRITES]),
    "data": (3, DATA),
    "freeze": (1.5, ["{a}.requires_grad = False", "{a}.requires_grad = True"]),
    "backward": (
        5,
        ["backward(({a} * {a}).sum())", "backward({a}.sum())", "backward({a}.sin().mean())"],
    ),
    "step": (
        3,
        ["opt.step()", "opt.step()", "opt.zero_grad()", 'opt.param_groups[0]["lr"] *= 0.5'],
    ),
}
OPTIMIZERS = ["SGD", "SGD(momentum=0.9", "Adam(eps=0.01", "AdamW(eps=0.01", "RMSprop(eps=0.01"]


def opening(rng):
    for i, shape in enumerate([rng.choice([(2, 2), (2, 3)]), (2, 2), rng.choice([(2,), (3,), ()])]):
        values = np.reshape(
            [round(rng.uniform(-2, 2), 2) for _ in range(6)][: np.prod(shape, dtype=int)], shape
        )
        yield f"t{i} = tensor({values.tolist()}, requires_grad={i != 1})"
    name, _, settings = rng.choice(OPTIMIZERS).partition("(")
    params = rng.choice(["[t0, t2]", '[{"params": [t0]}, {"params": [t2], "weight_decay": 0.5}]'])
    yield f"opt = optim.{name}({params}, lr=0.1, {settings})"


def random_line(rng, tensors, held):
    weights, kinds = zip(*KINDS.values(), strict=True)
    line = rng.choice(rng.choices(kinds, weights)[0])
    b = rng.choice(tensors)
    return line.format(
        a=rng.choice([*tensors, *tensors[-2:]]),  # the latest, more often, to build on them
        b=b,
        w=rng.choice(held or [f"{b}.data"]),
        k=rng.choice([0.5, -1.5, 2.0]),
        new=f"t{len(tensors)}",
        held=f"w{len(held)}",
    )


def on_torch(lines):
    """The last line's step, or an exception. A line that fails may leave a trace, so all rerun."""
    names = {
        "tensor": lambda x, requires_grad: torch.tensor(
            x, dtype=torch.float64, requires_grad=requires_grad
        ),
        "no_grad": torch.no_grad,
        "optim": torch.optim,
        "backward": lambda loss: loss.backward(retain_graph=True),
    }
    for line in lines:
        exec(line, names)
    values = [name for name, x in names.items() if isinstance(x, torch.Tensor)]
    leaves = [name for name in values if name[0] == "t" and _is_leaf(names[name])]
    arrays = [*(names[name] for name in values), *(names[name].grad for name in leaves)]
    numbers = shared["summary"](None if x is None else x.detach().numpy() for x in arrays)
    return {"line": lines[-1], "values": values, "leaves": leaves, "summary": numbers}, names


def _is_leaf(x):
    """Without asking a view, which would make it rebuild its history there and then."""
    return x._base is None and x.is_leaf


def is_defined(line, names):
    """Two kinds of line have no one right answer, even in PyTorch."""
    line = line.removeprefix("with no_grad(): ").replace("> 0]", "]", 1)
    tensors = [names[x] for x in re.findall(r"\b[tw]\d+\b(?! ]|\.grad)", line) if x in names]
    if re.match(r"\w+\.data = ", line):  # it goes on summing gradients to the old shape
        graph = any(torch.is_tensor(x) and not _is_leaf(x) for x in names.values())
        return not graph or tensors[0].shape == tensors[-1].shape
    arrays = [x.detach().numpy() for x in tensors]  # a write from memory that it overlaps
    return (
        re.match(r"\w+ = ", line)
        or "backward" in line
        or len(arrays) < 2
        or not np.may_share_memory(*arrays)
    )


def write_program(seed):
    """Most lines that PyTorch refuses are drawn again, so that programs get somewhere."""
    rng, lines, program = random.Random(seed), [], []
    for line in opening(rng):
        lines.append(line)
        step, names = on_torch(lines)
        program.append(step)
    while len(program) < LENGTH + 4:
        known = program[-1]["values"]
        line = random_line(rng, *([x for x in known if x[0] == kind] for kind in "tw"))
        if not is_defined(line, names):
            continue
        try:
            step, after = on_torch([*lines, line])
        except shared["REFUSALS"]:
            if rng.random() < 0.05:
                return [*program, {"line": line, "summary": None}]
            continue
        if after.get(line.split()[0], line) is not None:  # as a missing gradient would be
            lines, names = [*lines, line], after
            program.append(step)
    return program


def main(count=4000, first=0):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    verdicts, sample = Counter(), []
    for seed in range(first, first + count):
        program = write_program(seed)
        verdict, line = shared["on_minigrad"](program)
        verdicts[verdict] += 1
        if verdict not in ("agrees", "refuses", "runs what PyTorch refuses"):
            print(f"Seed {seed} {verdict} at `{line}`:", *(s["line"] for s in program), sep="\n  ")
        if seed < STORED:
            sample.append(json.dumps(program, separators=(",", ":")))
    print(f"{count} programs on torch {torch.__version__}: {dict(verdicts)}")
    if len(sample) == STORED:
        (TESTS / "engine" / "programs.jsonl").write_text("\n".join(sample) + "\n")
    wrong = verdicts["differs"] + verdicts["changed something and then refused"]
    return bool(wrong) or verdicts["agrees"] < 0.8 * count


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
