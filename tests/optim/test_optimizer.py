"""The one Optimizer, and the rules that readers hand to it."""

import gc
import pickle
import weakref

import numpy as np
import pytest

from minigrad import Tensor, Value, nn, optim, sweep
from minigrad.optim import schedules


def leaf(values):
    return Tensor(values, requires_grad=True)


def step(opt, *grads):
    for p, g in zip(opt.params, grads, strict=True):
        p.grad = g
    opt.step()


def test_eps_is_added_after_the_root():
    w = leaf(0.0)
    step(optim.Adam([w], lr=0.1), 1e-8)
    assert w.item() == pytest.approx(-0.05, rel=1e-12)


def test_a_parameter_without_a_gradient_is_skipped_and_keeps_its_own_t():
    busy, idle = leaf([1.0]), leaf([1.0])
    opt = optim.Adam([busy, idle], lr=0.1)
    for _ in range(5):
        step(opt, [1.0], None)
    assert (idle.item(), opt.state[idle]["t"], opt.state[busy]["t"]) == (1.0, 0, 5)
    step(opt, [1.0], [3.0])
    assert idle.item() == pytest.approx(0.9)
    assert opt.state[idle]["m"] == pytest.approx([0.3])
    assert opt.state[busy]["m"] == pytest.approx([1 - 0.9**6])
    opt.zero_grad()
    assert busy.grad is None and idle.grad is None


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ([], "no parameters"),
        (iter(()), "used up"),
        (leaf([1.0]), "in a list"),
        ([np.ones(2)], "not ndarray"),
        ([Tensor([1.0])], "needs no gradient"),
        ([leaf([1.0]) * 2], "computed from"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises((TypeError, ValueError), match=words):
        optim.Adam(params)


def test_a_gradient_of_the_wrong_shape():
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        step(optim.SGD([leaf([1.0, 2.0])]), np.ones((2, 1)))
    with pytest.raises(ValueError, match="one number"):
        step(optim.SGD([Value(1.0)]), np.ones(2))


def test_a_step_that_would_give_nan_is_refused():
    w = leaf([1.0])
    with pytest.raises(FloatingPointError, match="made nan or inf"):
        step(optim.Adam([w], eps=0), [0.0])
    assert w.item() == 1.0


def test_a_step_that_would_overflow_the_state_is_refused():
    w = Tensor([1.0], True, np.float32)
    opt = optim.Adagrad([w])
    step(opt, [1.5e19])
    with pytest.raises(FloatingPointError, match="step 2, parameter 0"):
        step(opt, [1.5e19])
    assert np.isfinite(opt.state[w]["s"]).all()


def test_large_gradients_pass_if_each_square_is_finite():
    w = Tensor(np.zeros(100), True, np.float32)
    step(optim.Adam([w], lr=0.5), np.full(100, 1e19))
    np.testing.assert_allclose(w.data, -0.5, rtol=1e-5)


def unit_step(w, g, t, lr):
    return w - lr * g / np.linalg.norm(g)


def test_a_rule_with_a_norm_sees_one_parameter_and_one_run_at_a_time():
    UnitStep = optim.from_rule(unit_step, lr=0.5)
    a, b = leaf([0.0, 0.0]), leaf(np.zeros(50_000))
    step(UnitStep([a, b]), [3.0, 4.0], np.ones(50_000))
    assert [np.linalg.norm(p.data) for p in (a, b)] == pytest.approx([0.5, 0.5])
    paths = sweep(lambda w: (w**2).sum(axis=-1), [3.0, 4.0], UnitStep, 2, lr=[0.1, 0.7])
    np.testing.assert_allclose(np.linalg.norm(np.diff(paths, axis=0), axis=-1), [[0.1, 0.7]] * 2)


@pytest.mark.parametrize("elementwise", [False, True])
def test_a_readers_rule_may_work_in_place_and_name_its_betas(elementwise):
    def rule(w, g, m, v, t, lr, b1, b2, eps):
        m += (1 - b1) * (g - m)
        g *= g
        v += (1 - b2) * (g - v)
        w -= lr * m / (1 - b1**t) / (np.sqrt(v / (1 - b2**t)) + eps)
        return w, m, v

    Mine = optim.from_rule(rule, elementwise=elementwise, lr=0.1, betas=(0.5, 0.75), eps=0.1)
    mine, theirs = leaf([3.0]), leaf([3.0])
    for w, opt in [(mine, Mine([mine])), (theirs, optim.Adam([theirs], 0.1, (0.5, 0.75), 0.1))]:
        for g in (2.0, -1.0, 0.5):
            step(opt, [g])
        assert w.grad == [0.5]
    np.testing.assert_allclose(mine.data, theirs.data, rtol=1e-14)


@pytest.mark.parametrize(
    ("rule", "defaults", "words"),
    [
        (lambda w, g, lr: w, {"lr": 1}, "named t"),
        (lambda w, g, t, lr: w, {}, "needs a value for lr"),
        (lambda w, g, t, lr: w, {"lr": 1, "beta": 0.9}, "no argument for beta"),
        (lambda w, g, m, t, lr: w, {"lr": 1}, "return w, m"),
        (lambda w, g, t, lr: None, {"lr": 1}, "return w"),
        (lambda w, g, t, lr: w[:1], {"lr": 1}, "returned shape"),
        (lambda w, g, t, lr: w.sum(), {"lr": 1}, "returned shape"),
        (lambda w, g, t, beta, eps: w, {"betas": (0.9, 0.99)}, "needs a value for beta and eps"),
    ],
)
def test_bad_rules(rule, defaults, words):
    with pytest.raises((TypeError, ValueError), match=words):
        step(optim.from_rule(rule, **defaults)([leaf([1.0, 2.0])]), [1.0, 1.0])


def test_a_shared_layer_is_stepped_once():
    layer = nn.Linear(2, 2, rng=0)
    model = nn.Sequential(layer, nn.Tanh(), layer)
    assert len(model.parameters()) == 2
    opt = optim.SGD(model.parameters() * 2, lr=0.5)
    model(np.ones((1, 2))).sum().backward()
    expected = layer.weight.data - 0.5 * layer.weight.grad
    opt.step()
    np.testing.assert_array_equal(layer.weight.data, expected)


def test_steps_start_from_values_changed_by_hand():
    w, other = leaf([1.0, 1.0]), leaf([0.0])
    first, second = optim.SGD([w, other], lr=1), optim.SGD([w], lr=2)
    step(first, [1.0, 1.0], [1.0])
    w.data = [5.0, 6.0]
    first.step()
    assert w.data.tolist() == [4, 5]
    w.data[...] = 0
    first.step()
    second.step()
    first.step()
    assert (w.data.tolist(), other.item()) == ([-4, -4], -4)


def test_settings_changed_between_steps_take_effect():
    w = Value(0.0)
    opt = optim.SGD([w], lr=1)
    step(opt, 1.0)
    opt.lr, opt.momentum = 10, 0.5
    step(opt, 1.0)
    step(opt, 1.0)
    assert w.data == -1 - 10 - 15
    with pytest.raises(ValueError, match="needs a momentum"):
        optim.SGD([w], nesterov=True)


def test_the_optimizer_holds_no_graph():
    w = leaf([1.0])
    opt = optim.Adam([w])
    gc.disable()
    try:
        middle = w * 2
        watch = weakref.ref(middle)
        middle.sum().backward()
        opt.step()
        del middle
        assert watch() is None
    finally:
        gc.enable()


def test_a_state_dict_is_a_copy_both_ways():
    w = leaf([1.0])
    opt = optim.Adam([w])
    step(opt, [1.0])
    saved = opt.state_dict()
    opt.load_state_dict(saved)
    saved["state"][0]["m"][...] = 9
    opt.state_dict()["state"][0]["m"][...] = 9
    assert opt.state[w]["m"] == pytest.approx([0.1])


def test_a_pickled_optimizer_carries_on_alone():
    opt = optim.Adam([leaf([1.0])], lr=0.1)
    step(opt, [1.0])
    assert opt.state
    twin = pickle.loads(pickle.dumps(opt))
    step(twin, [-3.0])
    assert opt.steps == 1
    step(opt, [-3.0])
    assert twin.params[0].item() == opt.params[0].item()


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (lambda: optim.AdamW([leaf([1.0, 2.0])]).state_dict(), "optimizer AdamW"),
        (lambda: optim.Adam([leaf([[1.0, 2.0]])]).state_dict(), "shapes"),
        (lambda: optim.Adam([leaf([1.0, 2.0]), leaf(1.0)]).state_dict(), "number of parameters"),
        (lambda: optim.Adam([leaf([1, 2])], schedule=schedules.warmup(5)).state_dict(), "warmup"),
        (lambda: nn.Linear(1, 1).state_dict(), "not an optimizer's state"),
    ],
)
def test_a_state_that_does_not_fit_changes_nothing(other, words):
    opt = optim.Adam([leaf([1.0, 2.0])], lr=0.5)
    step(opt, [1.0, 1.0])
    before = opt.state_dict()
    with pytest.raises(ValueError, match=words):
        opt.load_state_dict(other())
    np.testing.assert_equal(opt.state_dict(), before)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (schedules.warmup(4), [0.25, 0.5, 0.75, 1, 1]),
        (schedules.cosine(3, floor=0.2), [1, 0.8, 0.4, 0.2, 0.2]),
        (schedules.step(2, 0.5), [1, 1, 0.5, 0.5, 0.25]),
        ((lambda t: t) * schedules.warmup(2), [0.5, 2, 3, 4, 5]),
        (schedules.inverse_sqrt(), np.arange(1, 6) ** -0.5),
        (schedules.warmup(2) * (lambda t: t), [0.5, 2, 3, 4, 5]),
    ],
)
def test_a_schedule_multiplies_the_rate(schedule, expected):
    path = sweep(lambda w: -w, 0.0, optim.SGD, 5, lr=2, schedule=schedule)
    np.testing.assert_allclose(np.diff(path), 2 * np.array(expected))


def test_bad_schedules():
    for make in (lambda: schedules.warmup(0), lambda: schedules.cosine(9, floor=2)):
        with pytest.raises(ValueError):
            make()
    with pytest.raises(TypeError, match="function of the step"):
        optim.SGD([Value(1.0)], schedule=0.5)
    with pytest.raises(ValueError, match="at t = 1"):
        step(optim.SGD([Value(1.0)], schedule=lambda t: -1), 1.0)


def test_clipping():
    a, b, idle = Tensor([0, 0], True, np.float32), Value(0.0), leaf(1.0)
    a.grad, b.grad = [3e25, 0], -4e25
    assert optim.clip_grad_norm([a, b, idle], 10) == pytest.approx(5e25)
    assert [*a.grad, b.grad] == pytest.approx([6, 0, -8])
    assert optim.clip_grad_norm([a, b], 11) == pytest.approx(10)
    optim.clip_grad_value([a, b, idle], 7)
    assert [*a.grad, b.grad] == pytest.approx([6, 0, -7])
    b.grad = np.inf
    with pytest.raises(FloatingPointError, match="Parameter 1"):
        optim.clip_grad_value([a, b], 1)
    assert a.grad[0] == pytest.approx(6)


def test_momentum_switched_off_for_a_step_is_kept():
    w = Value(0.0)
    opt = optim.SGD([w], lr=1)
    for momentum in (0.9, 0, 0.9):
        opt.load_state_dict(opt.state_dict())
        opt.momentum = momentum
        step(opt, 1.0)
    assert w.data == pytest.approx(-3.9) and opt.state[w]["b"] == 1.9


def test_a_rule_may_have_settings_that_are_not_floats():
    def rule(w, g, t, lr, repeats=2, clip=None):
        return w - sum(lr * np.clip(g, None, clip or np.inf) for _ in range(repeats))

    w = Value(0.0)
    step(optim.from_rule(rule, lr=1)([w]), 5.0)
    step(optim.from_rule(rule, lr=1)([w], repeats=3, clip=0.5), 5.0)
    assert w.data == -11.5


def test_a_place_that_means_something_else_in_pytorch_is_refused():
    with pytest.raises(TypeError, match="by name"):
        optim.Adagrad([Value(0.0)], 0.1, 0.01)
