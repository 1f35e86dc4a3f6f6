"""Powerpropagation has no oracle, so it is held to its definition and to its special cases."""

import copy

import numpy as np
import pytest

from minigrad import Tensor, Value, gradcheck, load, nn, optim, save, sweep
from minigrad.nn.powerprop.layer import signed_power
from minigrad.tensor import apply

X = np.random.default_rng(0).normal(size=(12, 5))
Y = np.arange(12) % 3
EXPONENTS = [1, 1.5, 2, 3.7]


def network(first=2, second=3, seed=0, **options):
    return nn.Sequential(
        nn.PowerLinear(5, 4, p=first, rng=seed, **options),
        nn.Tanh(),
        nn.PowerLinear(4, 3, p=second, rng=seed + 1, **options),
    )


def ordinary_network():
    return nn.Sequential(nn.Linear(5, 4, rng=0), nn.Tanh(), nn.Linear(4, 3, rng=1))


def fit(model, opt, steps):
    for _ in range(steps):
        opt.zero_grad()
        nn.cross_entropy(model(X), Y).backward()
        opt.step()
    return model(X).data


@pytest.mark.parametrize("p", EXPONENTS)
def test_the_derivative_matches_finite_differences(p):
    assert gradcheck(lambda phi: apply(signed_power, phi, p=p), X)


@pytest.mark.parametrize("p", EXPONENTS)
def test_every_p_starts_as_the_ordinary_network(p):
    np.testing.assert_allclose(network(p, p)(X).data, ordinary_network()(X).data, atol=1e-14)


@pytest.mark.parametrize("optimizer", [optim.SGD, optim.Adam, nn.PowerAdam])
@pytest.mark.parametrize("p", EXPONENTS)
def test_a_zero_weight_stays_zero_unless_p_is_1(p, optimizer):
    model = network(p, p)
    model[0].phi.data[0] = 0
    assert np.isfinite(fit(model, optimizer(model.parameters(), lr=0.01), 5)).all()
    assert model[0].weight.data[0].any() == (p == 1)


@pytest.mark.parametrize("weight_decay", [0, 0.1])
def test_p_of_1_is_linear_trained_by_adam(weight_decay):
    settings = {"lr": 0.01, "betas": (0.7, 0.9), "eps": 1e-3, "weight_decay": weight_decay}
    ours, plain = network(1, 1), ordinary_network()
    np.testing.assert_allclose(
        fit(ours, nn.PowerAdam(ours.parameters(), **settings), 200),
        fit(plain, optim.Adam(plain.parameters(), **settings), 200),
        atol=1e-12,
    )


@pytest.mark.parametrize(
    ("optimizer", "steps"),
    [(optim.SGD, [0.02, 0.2, 2]), (optim.Adam, [1, 1, 1]), (nn.PowerAdam, [0.02, 0.2, 2])],
)
def test_first_steps_keep_the_slope_except_under_plain_adam(optimizer, steps):
    layer, start = nn.PowerLinear(1, 3, p=2), np.array([[0.01, 0.1, 1]])
    layer.phi.data = start
    layer.weight.sum().backward()
    optimizer(layer.parameters(), lr=1e-3).step()
    np.testing.assert_allclose((start - layer.phi.data)[0] / 1e-3, steps, rtol=1e-6)


def test_power_adam_follows_adam_run_on_each_weight():
    """A second route to the pairing: a real Adam on a copy of w, whose move goes back to φ."""
    settings = {"lr": 0.01, "betas": (0.7, 0.9), "eps": 1e-3, "weight_decay": 0.05}
    model, twin, plain = network(), network(), ordinary_network()
    adam = optim.Adam(plain.parameters(), **settings)
    for _ in range(200):
        for i in (0, 2):
            plain[i].weight.data = twin[i].weight.data
        fit(plain, adam, 1)
        for i in (0, 2):
            p, phi = twin[i].p, twin[i].phi
            phi.data += p * np.abs(phi.data) ** (p - 1) * (plain[i].weight - twin[i].weight).data
            twin[i].bias.data = plain[i].bias.data
    opt = nn.PowerAdam(model.parameters(), **settings)
    np.testing.assert_allclose(fit(model, opt, 200), twin(X).data, atol=1e-10)
    assert [np.unique(opt.state[q]["p"]).item() for q in opt.params] == [2, 1, 3, 1]


def test_a_value_gets_plain_adam():
    x = Value(0.5)
    (3 * x).backward()
    nn.PowerAdam([x], lr=0.1).step()
    assert x.data == pytest.approx(0.4)


def test_float32_stays_float32():
    model = network(dtype=np.float32)
    assert fit(model, nn.PowerAdam(model.parameters()), 2).dtype == np.float32
    assert nn.prune(model, keep=0.5)(X).dtype == np.float32


def test_a_run_resumes_bit_for_bit(tmp_path):
    model, resumed = network(), network(seed=7)
    opt, later = nn.PowerAdam(model.parameters(), lr=0.01), nn.PowerAdam(resumed.parameters())
    fit(model, opt, 5)
    save({"model": model.state_dict(), "opt": opt.state_dict()}, tmp_path / "run")
    resumed.load_state_dict(load(tmp_path / "run")["model"])
    later.load_state_dict(load(tmp_path / "run")["opt"])
    np.testing.assert_array_equal(fit(resumed, later, 5), fit(model, opt, 5))


@pytest.mark.parametrize("other", [network(2, 3.001, seed=7), ordinary_network()])
def test_a_checkpoint_with_another_p_is_refused_and_changes_nothing(other):
    before = other(X).data
    with pytest.raises(ValueError, match=r"phi\(p=3\.0\)"):
        other.load_state_dict(network(2, 3).state_dict())
    np.testing.assert_array_equal(other(X).data, before)


def test_a_sweep_agrees_with_single_runs():
    def loss(w):
        return ((w - 1) ** 2).sum(axis=-1)

    start, rates = [0.2, -0.5, 0.9], [0.01, 0.05]
    paths = sweep(lambda phi: loss(phi * abs(phi)), start, nn.power_adam_at(2), 20, lr=rates)
    for lr, end in zip(rates, paths[-1], strict=True):
        layer = nn.PowerLinear(1, 3, p=2)
        layer.phi.data = [start]
        opt = nn.PowerAdam([layer.phi], lr=lr)
        for _ in range(20):
            opt.zero_grad()
            loss(layer.weight).backward()
            opt.step()
        np.testing.assert_allclose(end, layer.phi.data[0], atol=1e-12)
    np.testing.assert_allclose(
        sweep(loss, start, nn.PowerAdam, 20, lr=rates), sweep(loss, start, optim.Adam, 20, lr=rates)
    )


@pytest.mark.parametrize("make", [lambda p: nn.PowerLinear(2, 2, p=p), nn.power_adam_at])
@pytest.mark.parametrize("p", [0.5, -2, np.nan, np.inf, "2", None, [2, 3]])
def test_a_bad_p_is_refused(make, p):
    with pytest.raises((ValueError, TypeError), match="p must be"):
        make(p)


def test_p_cannot_be_changed_or_given_to_the_optimizer():
    layer = nn.PowerLinear(2, 2, p=2)
    with pytest.raises(AttributeError):
        layer.p = 3
    with pytest.raises(TypeError, match="has no 'p'"):
        nn.PowerAdam(layer.parameters(), p=2)
    with pytest.raises(ValueError, match="lr must be"):
        nn.PowerAdam(layer.parameters(), lr=-1)


@pytest.mark.parametrize("model", [network(), ordinary_network()])
@pytest.mark.parametrize("keep", [0, 0.25, 1])
def test_prune_keeps_each_matrix_s_largest_and_spares_the_original(model, keep):
    before = copy.deepcopy(model)
    pruned = nn.prune(model, keep=keep)
    for i in (0, 2):
        W, kept = before[i].weight.data, pruned[i].weight.data != 0
        assert kept.sum() == keep * W.size
        assert np.abs(W[kept]).min(initial=np.inf) > np.abs(W[~kept]).max(initial=0)
        np.testing.assert_array_equal(pruned[i].weight.data[kept], W[kept])
        np.testing.assert_array_equal(pruned[i].bias.data, before[i].bias.data)
    np.testing.assert_array_equal(model(X).data, before(X).data)


def test_a_pruned_network_trains_on_and_stays_sparse():
    pruned = nn.prune(network(), keep=0.25)
    before = pruned(X).data
    assert not np.allclose(fit(pruned, nn.PowerAdam(pruned.parameters()), 10), before)
    assert np.count_nonzero(pruned[0].weight.data) == 5


def test_ties_and_transposed_arrays_keep_the_exact_count():
    assert nn.keep_largest(np.ones(4), 0.5).tolist() == [1, 1, 0, 0]
    np.testing.assert_array_equal(nn.keep_largest(X.T, 0.3), nn.keep_largest(X, 0.3).T)


def test_prune_names_what_is_wrong():
    for keep in (90, -0.1, np.nan):
        with pytest.raises(ValueError, match="from 0 to 1"):
            nn.prune(network(), keep=keep)
    for thing in (nn.ReLU(), Tensor(X)):
        with pytest.raises(TypeError, match="weight matrix"):
            nn.prune(thing, keep=0.5)
    with pytest.raises(ValueError, match="diverge"):
        nn.keep_largest([1, np.nan], 0.5)
