"""Chapter 8: its checks, on answers written as a learner would, and what its figures claim."""

import itertools
import math
import random

import numpy as np
import pytest

from minigrad import check, optim
from minigrad.check.core import CheckFailed
from minigrad.lab.figures import ch08_adam as figures
from minigrad.lab.landscapes import RAVINE
from minigrad.lab.racing import settling_step
from minigrad.sweep import trace

ANSWER = """
def answer(w, g, m, v, t, lr, b1, b2, eps):
    m1 = b1 * m + (1 - b1) * g
    v1 = b2 * v + (1 - b2) * g * g
    mh = m1 / (1 - b1**t)
    vh = v1 / (1 - b2**t)
    return w - lr * mh / (vh**0.5 + eps), m1, v1
"""


def edited(edits):
    """The right answer after some slips of the keyboard."""
    source, namespace = ANSWER, {"np": np, "math": math, "count": [0]}
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    exec(source, namespace)
    return namespace["answer"]


def failure(answer):
    with pytest.raises(CheckFailed) as caught:
        check.adam(answer)
    return caught.value


def in_either(name, for_m, for_v):
    return [(name, for_m | for_v), (f"{name}, for m", for_m), (f"{name}, for v", for_v)]


WRONG = [
    ("There is no bias correction", {" / (1 - b1**t)": "", " / (1 - b2**t)": ""}),
    ("Only m is corrected", {"vh**0.5": "v1**0.5"}),
    ("Only v is corrected", {"lr * mh": "lr * m1"}),
    *in_either("t is one too small", {"b1**t": "b1**(t - 1)"}, {"b2**t": "b2**(t - 1)"}),
    *in_either("t is one too large", {"b1**t": "b1**(t + 1)"}, {"b2**t": "b2**(t + 1)"}),
    *in_either("The correction multiplies", {"m1 / (": "m1 * ("}, {"v1 / (": "v1 * ("}),
    *in_either("The correction ignores t", {"b1**t": "b1"}, {"b2**t": "b2"}),
    *in_either("The power is in the wrong place", {"b1**t)": "b1)**t"}, {"b2**t)": "b2)**t"}),
    *in_either("The corrected moments are stored", {", m1,": ", mh,"}, {", v1\n": ", vh\n"}),
    *in_either("The old moments are returned", {", m1,": ", m,"}, {", v1\n": ", v\n"}),
    *in_either("The old moments are used", {"mh = m1": "mh = m"}, {"vh = v1": "vh = v"}),
    *in_either(
        "β and 1 − β are swapped",
        {"b1 * m + (1 - b1)": "(1 - b1) * m + b1"},
        {"b2 * v + (1 - b2)": "(1 - b2) * v + b2"},
    ),
    *in_either(
        "β and 1 − β are swapped",
        {"m1 = ": "b1 = 1 - b1; m1 = "},
        {"v1 = ": "b2 = 1 - b2; v1 = "},
    ),
    *in_either("A sum in place of an average", {"(1 - b1) * ": ""}, {"(1 - b2) * ": ""}),
    ("ε is under the root", {"(vh**0.5 + eps)": "np.sqrt(vh + eps)"}),
    ("ε is under the root", {"(vh**0.5 + eps)": "np.hypot(vh**0.5, eps)"}),
    ("ε is under the root", {"vh = v1": "vh = (v1 + eps)", "0.5 + eps": "0.5"}),
    ("ε is missing", {" + eps": ""}),
    ("ε is added before the correction", {"(vh**0.5 + eps)": "(v1**0.5 + eps) * (1 - b2**t)**0.5"}),
    ("ε is outside the denominator", {"(vh**0.5 + eps)": "vh**0.5 + eps"}),
    ("ε is fixed at 1e-8", {"+ eps": "+ 1e-8"}),
    ("β1 and β2 are swapped", {"b1, b2, eps": "b2, b1, eps"}),
    ("β1 and β2 are swapped", {"mh = ": "b1, b2 = b2, b1; mh = "}),
    ("One β is used for both moments", {"b2**t": "b1**t"}),
    ("One β is used for both moments", {"b2 * v + (1 - b2)": "b1 * v + (1 - b1)"}),
    ("The βs are hard-coded", {"b1 * m + (1 - b1)": ".9 * m + .1"}),
    ("The βs are hard-coded", {"b2 * v + (1 - b2)": ".999 * v + .001"}),
    ("The βs are hard-coded", {"b1**t": ".9**t", "b2**t": ".999**t"}),
    ("The βs are hard-coded", {"m1 = ": "b1, b2 = 0.9, 0.999; m1 = "}),
    ("The βs are hard-coded", {"b1 * m + (1 - b1)": ".9 * m + .1", "b1**t": ".9**t"}),
    *(
        ("The squares are added up across the array", {"g * g": square})
        for square in (
            "np.dot(g, g)",
            "g.dot(g)",
            "(g @ g)",
            "g @ g",
            "(g.T @ g)",
            "np.inner(g, g)",
            "(g**2).sum()",
            "sum(g**2)",
            "np.mean(g**2)",
            "np.linalg.norm(g)**2",
        )
    ),
    ("v is halved in place of taking its root", {"vh**0.5": "vh**1/2"}),
    ("v is halved in place of taking its root", {"(vh**0.5 + eps)": "((vh + eps)**1/2)"}),
    ("g is not squared", {"g * g": "g"}),
    ("g is not squared", {"g * g": "abs(g)"}),
    ("The wrong thing is squared", {"g * g": "m1 * m1"}),
    ("The wrong thing is squared", {"(1 - b2) * g * g": "((1 - b2) * g)**2"}),
    ("The root is missing", {"vh**0.5": "vh"}),
    ("The correction of v is outside the root", {"vh**0.5": "v1**0.5 / (1 - b2**t)"}),
    ("The step uses g in place of m", {"lr * mh": "lr * g"}),
    ("The sign is wrong", {"w - lr": "w + lr"}),
    ("The step size is not used", {"lr * mh": "mh"}),
    ("The step is returned, not the new w", {"w - lr": "-lr"}),
    ("α is in the average, for m", {"(1 - b1) * g": "lr * g"}),
    *in_either("β is squared in the correction", {"b1**t": "b1**2"}, {"b2**t": "b2**2"}),
    ("β is multiplied by t", {"b1**t": "b1*t"}),
    ("β is multiplied by t", {"b2**t": "b2*t"}),
    ("β is multiplied by t", {"b1**t": "b1*t", "b2**t": "b2*t"}),
    ("Brackets are missing in the correction, for m", {"(1 - b1**t)": "1 - b1**t"}),
    ("Brackets are wrong in the average, for m", {"(1 - b1) * g": "1 - b1 * g"}),
]

WRONG_IN_WAYS_THAT_NO_LIST_HOLDS = [
    ("The step is clipped", {"mh / (vh**0.5 + eps)": "np.clip(mh / (vh**0.5 + eps), -1, 1)"}),
    *(
        ("The gradient is clipped", {"m1 = ": f"g = np.clip(g, -{limit}, {limit}); m1 = "})
        for limit in (1, 5, 1000)
    ),
    *(("t is capped", {"mh = ": f"t = min(t, {cap}); mh = "}) for cap in (10, 1000)),
    (
        "A gradient of zero is skipped",
        {"    m1 = ": "    if not g.any(): return w, m, v\n    m1 = "},
    ),
    (
        "Your function keeps a count or a state of its own",
        {"mh = ": "count[0] += 1; t = count[0]; mh = "},
    ),
    ("math is used on an array", {"vh**0.5": "math.sqrt(vh)"}),
    ("Your answer is right only to a few digits", {"m1 = ": "g = g.astype(np.float32); m1 = "}),
    ("eps is hard-coded or left out", {"+ eps": "+ 3e-7"}),
    ("lr is hard-coded or left out", {"lr * mh": "0.02 * mh"}),
    ("beta1 is hard-coded or left out", {"b1 * m + (1 - b1)": ".85 * m + .15"}),
    ("beta2 is hard-coded or left out", {"b2 * v + (1 - b2)": ".99 * v + .01"}),
    ("beta2 is hard-coded or left out", {"b2 * v +": ".99 * v +"}),
    ("A β is hard-coded in the correction", {"b2**t": ".98**t"}),
]


@pytest.mark.parametrize(("name", "edits"), WRONG + WRONG_IN_WAYS_THAT_NO_LIST_HOLDS)
def test_a_wrong_adam_is_caught_under_its_name(name, edits):
    assert failure(edited(edits)).mistake == name


def test_of_two_mistakes_one_is_named():
    def plain(name):
        return name and name.split(", for")[0]

    pairs = random.Random(0).sample(list(itertools.combinations(WRONG, 2)), 80)
    named = []
    for (a, first), (b, second) in pairs:
        lines = [
            {ANSWER.count("\n", 0, ANSWER.index(old) + 1) for old in x} for x in (first, second)
        ]
        if not lines[0] & lines[1]:
            named.append(plain(failure(edited(first | second)).mistake) in (plain(a), plain(b)))
    assert len(named) > 50 and np.mean(named) > 0.9


def in_place(w, g, m, v, t, lr, beta1, beta2, eps):
    m += (1 - beta1) * (g - m)
    g *= g
    v += (1 - beta2) * (g - v)
    w -= lr / (1 - beta1**t) * m / (np.sqrt(v) / math.sqrt(1 - beta2**t) + eps)
    return w, m, v


def folded(w, g, m, v, t, lr, beta1, beta2, eps):
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * np.square(g)
    root = math.sqrt(-math.expm1(t * math.log(beta2)))
    return [w - lr * root / (1 - beta1**t) * m / (np.sqrt(v) + eps * root), m, v]


def entry_by_entry(w, g, m, v, t, lr, beta1, beta2, eps):
    right = edited({})
    for i in np.ndindex(w.shape):
        w[i], m[i], v[i] = right(w[i], g[i], m[i], v[i], t, lr, beta1, beta2, eps)
    return w, m, v


@pytest.mark.parametrize("answer", [edited({}), in_place, folded, entry_by_entry])
def test_a_right_adam_passes_in_any_form(answer):
    assert check.adam(answer, graded=True)


def test_correcting_in_place_stores_the_corrected_moments():
    answer = edited({"mh = m1 /": "mh = m1; mh /=", "vh = v1 /": "vh = v1; vh /="})
    assert failure(answer).mistake == "The corrected moments are stored"


def test_python_floats_that_divide_by_zero_still_get_the_name():
    def counts_from_zero(w, g, m, v, t, *settings):
        return in_place(w, g, m, v, t - 1, *settings)

    error = failure(counts_from_zero)
    assert error.mistake == "t is one too small"
    assert "ZeroDivisionError" in str(error)


def test_an_unknown_mistake_gets_its_first_step_and_quantity():
    error = failure(edited({"mh = ": "v1 = np.maximum(v, v1); mh = "}))
    assert error.mistake is None
    assert str(error).startswith("At step 3, your v is")


def test_the_loop_may_update_both_parameters_as_one_array():
    def together(W, b, dWs, dbs, lr):
        w, m, v = np.array([W, b]), np.zeros(2), np.zeros(2)
        for i, g in enumerate(np.column_stack([dWs, dbs])):
            w, m, v = in_place(w, g, m, v, i + 1, lr, 0.9, 0.999, 1e-8)
        return w[0], w[1]

    assert check.adam_loop(together)


@pytest.mark.parametrize(
    ("switches", "optimizer", "settings"),
    [
        ((True, True, True), optim.Adam, {"betas": (0.9, 0.95)}),
        ((True, False, False), optim.Momentum, {}),
        ((False, True, False), optim.RMSprop, {"alpha": 0.95}),
        ((False, False, True), optim.SGD, {}),
    ],
)
def test_switching_ingredients_off_gives_the_rule_that_is_named(switches, optimizer, settings):
    g = figures.GRADIENTS["steady, then noise"]
    run = trace(lambda w, t: g[t - 1], 0.0, optimizer, len(g), lr=1.0, **settings)
    steps = figures.inside_adam(g, 0.95, *switches)[-1]
    assert np.allclose(-steps.cumsum(), [step.w for step in run])


def test_only_the_adaptive_rules_ignore_the_scale_of_the_loss():
    small, usual, large = (
        figures.rescaled_race.scene(factor=k)["notes"][0] for k in (0.01, 1, 100)
    )
    adaptive = usual[usual.index("RMSProp settles") :]
    assert small == f"Gradient descent has not settled. Momentum has not settled. {adaptive}"
    assert large == f"Gradient descent diverges. Momentum diverges. {adaptive}"


def test_rmsprop_leads_adam_only_while_its_first_steps_are_uncorrected():
    def settles(name, optimizer, **settings):
        lr = figures.ENTRANTS[name][1]
        return settling_step(RAVINE, optimizer, figures.STEPS, lr=lr, **settings)

    corrected = settles("RMSProp", optim.Adam, betas=(0, 0.99))
    assert settles("RMSProp", optim.RMSprop) < settles("Adam", optim.Adam) < corrected


@pytest.mark.parametrize("wrap", [lambda rule: rule, optim.from_rule])
def test_a_rules_own_defaults_give_way_to_the_figures_settings(wrap):
    def rule(w, g, m, v, t, lr=0.001, beta1=0.9, beta2=0.999, eps=1e-8):
        return folded(w, g, m, v, t, lr, beta1, beta2, eps)

    note = figures.rescaled_race.scene(rule=wrap(rule))["notes"][0]
    assert note.endswith("Adam settles at step 85. Your rule settles at step 85.")


def test_a_long_memory_is_still_swinging_when_the_race_ends():
    scene = figures.rescaled_race.scene(
        rule=lambda w, g, m, v, t, lr: folded(w, g, m, v, t, lr, 0.99, 0.999, 1e-8)
    )
    assert scene["notes"][0].endswith("Your rule has not settled.")
