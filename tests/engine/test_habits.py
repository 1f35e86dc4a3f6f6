"""What people write out of habit from PyTorch gives PyTorch's result, or a clear error."""

import importlib
import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest

import minigrad
from minigrad import Tensor, Value, nn, no_grad, optim, sweep
from minigrad.optim import schedules


def leaf(values):
    return Tensor(values, requires_grad=True)


def in_another_process(code, given=b""):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout.split()


@pytest.mark.parametrize("view", [lambda W: W.T, lambda W: W[0], lambda W: W.reshape(-1)])
def test_a_view_that_is_made_once_follows_the_steps(view):
    W = leaf([[1.0, 2.0]])
    tied, opt = view(W), optim.SGD([W], lr=0.1)
    for _ in range(20):
        opt.zero_grad()
        (tied**2).sum().backward()
        opt.step()
    np.testing.assert_allclose(W.data, np.array([[1, 2]]) * 0.8**20)


def test_momentum_by_hand_keeps_its_buffers():
    params, buffers = [leaf(1.0)], [Tensor(0.0)]
    for _ in range(5):
        params[0].grad = None
        (params[0] ** 2).backward()
        with no_grad():
            for p, b in zip(params, buffers, strict=True):
                b *= 0.9
                b += p.grad
                p -= 0.1 * b
    assert params[0].item() == pytest.approx(-0.58042)


def test_a_buffer_changes_and_stays_in_the_state():
    layer = nn.Linear(2, 2)
    layer.mean = Tensor([0.0, 0.0])
    layer.mean += 1
    assert layer.state_dict()["mean"].tolist() == [1, 1]
    assert len(list(layer.parameters())) == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("row = p[0]; row /= 4", [[1, 2], [-2, 0.5]]),
        ("p[:] -= 1", [[3, 7], [-3, -0.5]]),
        ("p[0].data[:] = 0", [[0, 0], [-2, 0.5]]),
        ("np.clip(p, 0, 1, out=p)", [[1, 1], [0, 0.5]]),
        ("w = p.data; p.grad = w; optim.Adam([p]).step(); w *= 0", [[0, 0], [0, 0]]),
    ],
)
def test_a_write_through_a_view_reaches_the_parameter(line, expected):
    p = leaf([[4, 8], [-2, 0.5]])
    with no_grad():
        exec(line, {"p": p, "np": np, "optim": optim})
    assert p.data.tolist() == expected


def test_updating_what_is_not_a_leaf_is_refused():
    for p in [leaf([1.0]) * 0.5]:
        (p * p).sum().backward()
        with pytest.raises(RuntimeError, match="leaf"):
            p -= 0.1 * p.grad


@pytest.mark.parametrize("lr", [0.1, Value(0.1)])
@pytest.mark.parametrize("target", ["p", "p.data"])
def test_values_may_be_updated_by_hand(lr, target):
    params = [Value(1.0)]
    (params[0] * 3).backward()
    with no_grad():
        exec(f"for p in params: {target} -= lr * (p.grad + 0.01 * p)", {"params": params, "lr": lr})
    assert type(params[0].data) is float and params[0].data == pytest.approx(0.699)


def test_both_engines_have_one_convention():
    value, tensor = Value(0.0), leaf(0.0)
    for x in (value, tensor):
        (x * x).sqrt().backward()
    assert np.isnan(value.grad) and np.isnan(tensor.grad)


@pytest.mark.parametrize("number", [Value, leaf])
def test_a_parameter_that_is_frozen_before_backward_does_not_move(number):
    a, b = number(1.0), number(2.0)
    opt, loss = optim.SGD([a, b], lr=1), a * b
    a.requires_grad = False
    loss.backward()
    opt.step()
    assert (a.item(), b.item()) == (1, 1)


def test_a_plain_object_is_a_layer_and_listing_changes_nothing():
    class Gain:
        k = leaf(2.0)

        def __call__(self, x):
            return x * self.k

        def parameters(self):
            return [self.k]

    assert any(p is Gain.k for p in nn.Sequential(nn.Linear(1, 1), Gain()).parameters())
    listed, other = nn.Linear(2, 2), nn.Linear(2, 2)
    list(listed.parameters())
    listed.weight.requires_grad = other.weight.requires_grad = False
    assert len(list(listed.parameters())) == len(list(other.parameters())) == 2


@pytest.mark.parametrize("number", [Value, leaf])
def test_a_parameter_from_another_process_gets_its_gradient(number):
    code = (
        "import pickle, sys; x = pickle.load(sys.stdin.buffer); y = x * x; (y * x * 2).backward()"
    )
    assert in_another_process(f"{code}; print(x.grad)", pickle.dumps(number(2.0))) == [b"24.0"]


def test_a_graph_of_values_can_be_pickled_and_one_of_tensors_is_refused():
    x = Value(2.0)
    x, y = pickle.loads(pickle.dumps((x, x * x * x * 2)))
    y.backward()
    assert x.grad == 24
    with pytest.raises(RuntimeError, match="Compute it again"):
        pickle.loads(pickle.dumps(leaf(2.0) * 2)).backward()


def test_a_pickled_optimizer_goes_on_as_the_first_does():
    p = leaf([1.0, 2.0])
    opt = optim.Adam([p], schedule=2 * schedules.warmup(4))
    p.grad = [1, -1]
    opt.step()
    twin = pickle.loads(pickle.dumps(opt))
    opt.step(), twin.step()
    assert twin.params[0].data.tolist() == p.data.tolist() == pytest.approx([0.9985, 2.0015])


def test_ctrl_c_at_any_line_leaves_a_whole_step_or_none():
    def after_interrupt_at(line):
        params = [leaf([1.0, 2.0]), leaf(3.0), leaf(np.ones(100_000)), Value(4.0)]
        opt, lines = optim.Adam(params, lr=0.5), itertools.count()
        for p in params:
            p.grad = p.data

        def interrupt(frame, event, argument):
            if event == "line" and next(lines) == line:
                raise KeyboardInterrupt
            return interrupt if "minigrad" in frame.f_code.co_filename else None

        before, stopped = sys.gettrace(), True
        try:
            sys.settrace(interrupt)
            opt.step()
            stopped = False
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(before)
        parts = [(np.sum(p.data), opt.state[p]["t"], np.sum(opt.state[p]["m"])) for p in params]
        return stopped, (opt.steps, *parts)

    (_, untouched), (_, whole) = after_interrupt_at(0), after_interrupt_at(-1)
    runs = itertools.takewhile(lambda run: run[0], map(after_interrupt_at, itertools.count()))
    assert {state for _, state in runs} == {untouched, whole}


def test_arguments_that_could_mean_two_things():
    with pytest.raises(TypeError, match=r"np\.zeros"):
        Tensor(2, 3)
    with pytest.raises((TypeError, ValueError), match="betas"):
        sweep(lambda w: w.sum(), [1.0], optim.Adam, 1, betas=[(0.9, 0.999), (0.5, 0.9)])
    assert (2 * schedules.warmup(4))(1) == 0.5


@pytest.mark.parametrize("steps", [0, 1])
def test_a_write_to_the_state_takes_effect(steps):
    p, other = leaf([0.0]), leaf([0.0])
    opt = optim.Momentum([p, other], lr=1, beta=0.5)
    p.grad = other.grad = [0.0]
    for _ in range(steps):
        opt.step()
    opt.state[p]["m"][...] = 8
    opt.state[other]["m"] = [2.0]
    opt.step()
    assert (p.item(), other.item()) == (-4, -1)


def test_a_run_resumes_only_with_all_its_settings_and_its_own_schedule():
    saved = optim.SGD([leaf(1.0)], lr=0.1, schedule=lambda t: 1 / t).state_dict()
    with pytest.raises(ValueError, match="schedule"):
        optim.SGD([leaf(1.0)], schedule=lambda t: 1 / t**2).load_state_dict(saved)
    opt = optim.SGD([leaf(1.0)], schedule=lambda step: 1 / step)
    opt.load_state_dict(saved)
    del saved["settings"]["lr"]
    with pytest.raises(ValueError, match="lr"):
        opt.load_state_dict(saved)


def test_no_grad_on_a_generator_and_entered_twice():
    x, quiet = leaf(1.0), no_grad()

    @no_grad()
    def doubles():
        yield x * 2
        yield x * 4

    assert [(y.requires_grad, (x * 1).requires_grad) for y in doubles()] == [(False, True)] * 2
    with quiet, quiet:
        assert not (x * 1).requires_grad
    assert (x * 1).requires_grad


def test_harmless_numpy():
    p = leaf([[1.0, 2.0], [3.0, 4.0]])
    assert np.zeros_like(p).tolist() == [[0, 0], [0, 0]]
    assert p[np.arange(2), Tensor([1, 0])].data.tolist() == [2, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of resident pages")
def test_importing_leaves_the_allocator_alone():
    code = """
import numpy as np, minigrad, os
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
before = resident()
kept = [np.ones(10**6) for _ in range(40)][-1]
print(resident() - before)
"""
    assert int(in_another_process(code)[0]) < 30e6


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("x.view(-1)", "x.reshape"),
        ("x.sum(dim=0)", "axis="),
        ("x.size()", "x.shape"),
        ("x.add_(1)", "x += y"),
        ("x.sum().backward(retain_graph=True)", "Leave it out"),
        ("minigrad.tensor([1])", "Tensor(values)"),
        ("minigrad.zeros(3)", "np.zeros"),
        ("nn.CrossEntropyLoss()", "nn.cross_entropy"),
        ("optim.lr_scheduler.StepLR", "schedule="),
        ("load('minigrad.nn.functional')", "nn.cross_entropy"),
    ],
)
def test_a_pytorch_name_says_what_to_write(line, advice):
    names = {"minigrad": minigrad, "nn": nn, "optim": optim, "load": importlib.import_module}
    with pytest.raises((AttributeError, TypeError, ImportError)) as caught:
        exec(line, names | {"x": leaf([1.0])})
    assert advice in str(caught.value)
