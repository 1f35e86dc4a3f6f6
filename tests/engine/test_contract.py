"""The faults that small autograd engines are known for, each with the right result."""

import copy
import gc
import math
import threading
import weakref

import numpy as np
import pytest

from minigrad import Tensor, Value, maximum, minimum, nn, no_grad, optim, where


def leaf(values):
    return Tensor(values, requires_grad=True)


@pytest.fixture(params=[Value, leaf], ids=["Value", "Tensor"])
def number(request):
    return request.param


def slopes(f, *inputs):
    f(*inputs).backward()
    grads = [np.asarray(x.grad).tolist() for x in inputs]
    return grads[0] if len(grads) == 1 else grads


def test_shared_nodes(number):
    assert slopes(lambda x: ((b := x * x) + b) * b, number(2.0)) == 64
    x = y = number(1.0)
    for _ in range(40):
        y = y + y
    y.backward()
    assert x.grad == 2**40


def test_a_deep_chain_is_differentiated_printed_and_freed_without_the_collector(number):
    gc.disable()
    try:
        x = number(0.0)
        y = x + 1
        first = weakref.ref(y)
        for _ in range(99_999):
            y = y + 1
        y.backward()
        assert x.grad == 1 and "100000" in repr(y)
        del y
        assert first() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "constant", [2.0, np.float64(2), np.full(2, 2.0), Tensor([2.0, 2.0]), [2, 2]], ids=repr
)
def test_float32_stays_float32(constant):
    x = Tensor([1, 2], True, np.float32)
    y = (constant * x + x * constant).sum()
    y.backward()
    assert (y.dtype, x.grad.dtype, x.grad.tolist()) == (np.float32, np.float32, [4, 4])


def test_leaves_of_both_precisions_keep_their_own():
    single, double = Tensor(3, True, np.float32), leaf(0.1)
    assert (single * double).item() == 3 * 0.1
    assert slopes(lambda a, b: a * b, single, double) == [np.float32(0.1), 3]
    assert (single.grad.dtype, double.grad.dtype) == (np.float32, np.float64)


def test_repeated_indices_add_up():
    assert slopes(lambda x: x[[0, 0, 2]].sum(), leaf([1, 2, 3])) == [2, 0, 1]
    assert slopes(lambda x: x[[0, -3]].sum(), leaf([1, 2, 3])) == [2, 0, 0]
    assert slopes(lambda x: x[x > 1].sum(), leaf([1, 2, 3])) == [0, 1, 1]


def test_ties_and_kinks(number):
    assert slopes(lambda x: x.max(), leaf([3, 3, 1])) == [0.5, 0.5, 0]
    for f in (maximum, minimum):
        assert slopes(lambda x, f=f: f(x, x), number(2.0)) == 1
        assert slopes(f, number(2.0), number(2.0)) == [0.5, 0.5]
        assert math.isnan(f(number(1.0), math.nan).item())
    assert slopes(lambda x: x.relu(), number(0.0)) == slopes(abs, number(0.0)) == 0
    assert slopes(lambda a, b: where(False, a, b), number(math.inf), number(1.0)) == [0, 1]


def test_powers(number):
    assert slopes(lambda x: x**0, number(0.0)) == 0
    assert slopes(lambda x: x**2, number(-3.0)) == slopes(lambda x: x**2.0, number(-3.0)) == -6
    assert slopes(pow, number(0.0), number(2.0)) == [0, 0]
    assert math.isnan((number(-4.0) ** 0.5).item())


def test_range(number):
    for x, expected in [(1000.0, 1), (-1000.0, 0)]:
        assert number(x).sigmoid().item() == expected
        assert slopes(lambda x: x.sigmoid(), number(x)) == 0
    assert slopes(lambda a, b: a / b, number(1e-200), number(1e-200)) == [1e200, -1e200]


def test_softmax_at_extremes():
    assert leaf([1000, 0, -1000]).log_softmax().data.tolist() == [0, -1000, -2000]
    assert slopes(lambda x: x.log_softmax()[1], leaf([1000, 0, -1000])) == [-1, 1, 0]
    assert leaf([0, 0, -np.inf]).softmax().data.tolist() == [0.5, 0.5, 0]
    assert slopes(lambda x: x.softmax()[0], leaf([0, 0, -np.inf])) == [0.25, -0.25, 0]
    assert leaf([-np.inf, -np.inf]).logsumexp().item() == -np.inf
    assert slopes(lambda x: nn.cross_entropy(x, [1]), leaf([[1000, 0, -np.inf]])) == [[1, -1, 0]]


def test_overflow_gives_inf_or_nan(number):
    assert number(1000.0).exp().item() == (1 / number(0.0)).item() == math.inf
    assert number(0.0).log().item() == (number(-1e200) ** 3).item() == -math.inf
    assert math.isnan(number(math.inf).sin().item()) and math.isnan(number(-1.0).sqrt().item())
    x = Value(1.0)
    for _ in range(400):
        x.grad = None
        (x**2).backward()
        x.data -= 10 * x.grad
    assert not math.isfinite(x.data)


def test_gradients_and_the_callers_arrays_are_not_aliased():
    mine, seed = np.ones(2), np.ones(2)
    a, b = leaf(mine), leaf(mine)
    total = a + b
    total.backward(seed)
    a.grad *= 0
    total.grad *= 0
    seed *= 0
    a.data -= 1
    optim.SGD([b], lr=1).step()
    assert (b.grad.tolist(), mine.tolist()) == ([1, 1], [1, 1])
    a.data = a.grad = mine
    a.data[0] = a.grad[1] = 7
    assert (mine.tolist(), a.data.tolist(), a.grad.tolist()) == ([1, 1], [7, 1], [1, 7])


def test_a_change_after_the_forward_pass_is_refused(number):
    x = number(3.0)
    y = x * x
    x.data -= 1
    with pytest.raises(RuntimeError, match="has changed since"):
        y.backward()
    assert x.grad is None
    y = x * x
    y.backward()
    optim.SGD([x], lr=1).step()
    with pytest.raises(RuntimeError, match="has changed since"):
        y.backward()
    assert x.grad == 4


@pytest.mark.parametrize("changed", ["held", "constant", "index", "mask", "labels", "middle"])
def test_a_write_to_an_array_that_the_user_holds_never_gives_a_mixture(changed):
    x = leaf([1.0, 2.0])
    held, constant, index = x.data, np.array([5.0, 7.0]), np.array([1, 1])
    mask, labels = np.array([True, False]), np.array([1])
    middle = x.exp()
    y = (x * x).sum() + (x * constant).sum() + x[index].sum() + where(mask, x, 0).sum()
    y = y + middle.sum() + nn.cross_entropy(x[None], labels)
    y.backward()
    expected, x.grad, middle = x.grad, None, middle.data
    locals()[changed][:] = 0
    if changed in ("held", "middle"):
        with pytest.raises(RuntimeError, match="has changed since"):
            y.backward()
    else:
        y.backward()
        np.testing.assert_array_equal(x.grad, expected)


def test_repeated_backward(number):
    x = number(1.0)
    assert x.grad is None
    shared = x * 2
    y = shared * 3
    y.backward()
    y.backward()
    assert (x.grad, shared.grad) == (12, 3)
    (shared * 5).backward()
    assert (x.grad, shared.grad) == (22, 5)


def test_backward_misuse(number):
    with pytest.raises(ValueError, match="seed"):
        (leaf([1, 2]) * 2).backward()
    with pytest.raises(ValueError, match="shape"):
        (leaf([1, 2]) * 2).backward(1.0)
    with no_grad():
        constant = number(1.0) * 2
    for result in (
        constant,
        constant * 2,
        (constant + constant).exp(),
        1 / constant,
        Tensor(1) * 2,
    ):
        with pytest.raises(RuntimeError, match="needs no gradient"):
            result.backward()
    assert slopes(lambda x: x * constant, number(1.0)) == 2
    assert constant.grad is None


def test_no_grad_ends_with_its_block_and_spares_other_threads(number):
    seen = []
    with pytest.raises(KeyError), no_grad():
        thread = threading.Thread(target=lambda: seen.append((number(1.0) * 2).requires_grad))
        thread.start()
        thread.join()
        raise KeyError
    assert seen == [True] and (number(1.0) * 2).requires_grad


def test_numpy_on_the_left(number):
    assert slopes(lambda x: np.float64(2) * x, number(1.0)) == 2
    assert slopes(lambda x: (np.array([2, 3]) * x).sum(), number(1.0)) == 5
    assert slopes(lambda x: np.array([2, 3]) @ x, leaf([1, 1])) == [2, 3]
    assert (np.array([0, 2]) < leaf([1, 1])).tolist() == [True, False]


def test_leaving_the_graph(number):
    assert slopes(np.exp, number(0.0)) == 1
    for escape in (math.exp, float, lambda x: np.array([x], float)):
        with pytest.raises(TypeError, match=r"x.item\(\)"):
            escape(number(1.0))
    for escape in (np.asarray, np.sum, np.linalg.norm, np.log1p, Tensor, lambda x: np.stack([x])):
        with pytest.raises(TypeError, match=r"x.exp\(\)"):
            escape(leaf([1.0]))
    assert np.sum(Tensor([1, 2])) == 3 and np.shape(leaf([1, 2])) == (2,)


def test_comparisons_go_by_value_and_hashing_by_identity(number):
    x = number(3.0)
    assert x and not number(0.0)
    assert x == 3 and x != 4 and 0 < x <= 3 and x >= number(3.0) and x < 4
    assert len({x, number(3.0)}) == 2
    assert f"{x:.2f}" == "3.00"


def test_integers_are_computed_in_floats(number):
    assert leaf([1, 2]).dtype == np.float64
    assert (number(1) - np.uint8(3)).item() == -2
    assert (np.uint8(3) - number(5)).item() == -2
    assert (number(2) ** -1).item() == 0.5


@pytest.mark.parametrize("bad", [np.float16(1), 1j, "1", [[1], [1, 2]], None], ids=repr)
def test_other_dtypes(number, bad):
    with pytest.raises((TypeError, ValueError), match=r"float|ragged|real"):
        number(bad)
    with pytest.raises((TypeError, ValueError)):
        number(1.0) * bad


def test_values_and_tensors_do_not_mix():
    for mix in (lambda: Value(1) * leaf(1), lambda: leaf(1) * Value(1)):
        with pytest.raises(TypeError, match="Value"):
            mix()


def test_data_takes_an_array_as_it_is_but_a_number_only_if_it_fits():
    x = Tensor([1, 2], True, np.float32)
    x.data -= np.array([0.5, 0.5])
    assert x.dtype == np.float32
    x.data = np.zeros(3)
    assert (x.shape, x.dtype) == ((3,), np.float64)
    with pytest.raises(ValueError, match="shape"):
        x.data = 0


def test_copies_are_independent(number):
    x = number(1.0)
    x.data += 1
    twin = copy.deepcopy(x)
    twin.data += 1
    assert slopes(lambda x: x * x, twin) == 6
    assert (x.item(), x.grad) == (2, None)


def test_an_update_written_in_place_is_made_or_refused_but_never_lost(number):
    params = [number(3.0)]
    (params[0] * params[0]).backward()
    for p in params:
        with pytest.raises(RuntimeError, match=r"p\.data -= step"):
            p -= 0.25 * p.grad
        with no_grad():
            p -= 0.25 * p.grad
            p **= 2
            p *= 2
    assert params[0].item() == 4.5
    assert params[0].requires_grad


def test_a_total_may_be_built_up_in_place(number):
    x = number(2.0)
    total = first = x * 1
    total += x
    total *= 3
    assert slopes(lambda x: total, x) == 6
    assert first.item() == (2 if number is Value else 12)  # as in micrograd, and as in PyTorch
    total = start = Value(0.0)
    total += Value(1.0)
    assert (start.data, total.data) == (0, 1)


def test_a_branch_not_taken_gets_zero_even_of_an_infinite_gradient(number):
    for cut in (lambda x: x.relu(), lambda x: maximum(x, 0), lambda x: -minimum(-x, 0)):
        assert slopes(lambda x, cut=cut: cut(x).sqrt(), number(-1.0)) == 0
    assert slopes(lambda x: x.max().sqrt(), leaf([-1, 0])) == [0, math.inf]
    assert math.isnan(number(-math.inf).sqrt().item())
