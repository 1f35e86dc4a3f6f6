"""Groups, and packing: each parameter moves as it would with an optimizer of its own."""

import numpy as np
import pytest

import minigrad
from minigrad import Tensor, nn, optim
from minigrad.optim import schedules

OPTIMIZERS = [*(getattr(optim, name) for name in optim.rules.__all__), nn.powerprop.PowerAdam]
every_optimizer = pytest.mark.parametrize("optimizer", OPTIMIZERS)
SCHEDULE = schedules.warmup(4)
SETTINGS = [{"lr": 0.1, "weight_decay": 0.2}] * 3 + [{"lr": 0.02, "weight_decay": 0.0}] * 2


def parameters():
    rng = np.random.default_rng(0)
    return [Tensor(rng.normal(size=x), True) for x in [(2, 3), (1, 1), (300, 300), (3, 2), (2, 2)]]


def grouped(optimizer, params):
    groups = [{"params": params[:3]}, {"params": params[3:], **SETTINGS[3]}]
    return optimizer(groups, schedule=SCHEDULE, **SETTINGS[0])


def train(params, optimizers, steps):
    for t in steps:
        for i, p in enumerate(params):
            p.grad = None if (t, i) == (2, 1) else np.sin(p.data * t)
        for opt in optimizers:
            opt.step()
    return np.concatenate([p.data.ravel() for p in params])


@every_optimizer
def test_groups_of_packed_parameters_equal_one_optimizer_each(optimizer):
    together, apart = parameters(), parameters()
    each = [optimizer([p], schedule=SCHEDULE, **x) for p, x in zip(apart, SETTINGS, strict=True)]
    ours = train(together, [grouped(optimizer, together)], range(1, 5))
    np.testing.assert_array_equal(ours, train(apart, each, range(1, 5)))


def test_packing_equals_the_rule_called_by_hand():
    params = parameters()
    by_hand = [[p.data.copy(), 0.0, 0.0] for p in params]
    for t in (3, 4, 5):
        by_hand = [
            optim.rules.adam(w, np.sin(w * t), m, v, t - 2, 0.001, 0.9, 0.999, 1e-8)
            for w, m, v in by_hand
        ]
    ours = train(params, [optim.Adam(params)], (3, 4, 5))
    np.testing.assert_array_equal(ours, np.concatenate([w.ravel() for w, _, _ in by_hand]))


@every_optimizer
def test_a_checkpoint_keeps_each_groups_settings(optimizer, tmp_path):
    first, second = parameters(), parameters()
    opt, resumed = grouped(optimizer, first), grouped(optimizer, second)
    opt.param_groups[1]["lr"] = 0.05
    train(first, [opt], (1, 2))
    minigrad.save({"optimizer": opt.state_dict()}, tmp_path / "run")
    resumed.load_state_dict(minigrad.load(tmp_path / "run")["optimizer"])
    for p, q in zip(first, second, strict=True):
        q.data[...] = p.data
    np.testing.assert_array_equal(train(first, [opt], (3, 4)), train(second, [resumed], (3, 4)))
    with pytest.raises(ValueError, match="group"):
        optimizer(second, schedule=SCHEDULE).load_state_dict(opt.state_dict())


def test_setting_lr_keeps_the_groups_in_proportion():
    opt = grouped(optim.AdamW, parameters())
    opt.lr = 0.05
    assert [group["lr"] for group in opt.param_groups] == pytest.approx([0.05, 0.01])


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        (lambda p: [{"params": [p]}, {"params": [p]}], "only one group"),
        (lambda p: [{"params": [p], "learning_rate": 0.1}], "has no 'learning_rate'"),
        (lambda p: [{"params": [p], "lr": -1}], "lr"),
        (lambda p: [{"lr": 0.1}], "needs its parameters"),
        (lambda p: [p, {"params": []}], "not a mixture"),
    ],
)
def test_bad_groups_are_refused(groups, words):
    with pytest.raises((TypeError, ValueError), match=words):
        optim.Adam(groups(Tensor(1.0, True)))
