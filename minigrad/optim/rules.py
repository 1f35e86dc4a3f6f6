"""Every update rule, in its paper's symbols, and the optimizer made from it.

A rule is a pure function `rule(w, g, *state, t, *hyperparameters) -> (w, *state)`.
The step t counts from 1, and state starts at 0 unless `from_rule` is told otherwise.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Array
from .factory import from_rule
from .settings import FRACTION

__all__ = [
    "SGD",
    "AMSGrad",
    "AdaSqrt",
    "Adagrad",
    "Adam",
    "AdamW",
    "AdamX",
    "Adamax",
    "DoubleNesterov",
    "Lion",
    "Momentum",
    "Muon",
    "NAdam",
    "RAdam",
    "RMSprop",
]

Update: TypeAlias = tuple[Array, ...]
ADAM: dict[str, Any] = {"lr": 1e-3, "betas": (0.9, 0.999), "eps": 1e-8}
# `positional` stops where PyTorch's optimizer of the same name takes some other setting.
_optimizer = partial(from_rule, pure=True, elementwise=True)

# A signature has the arrays and t on one line, and the settings on the next.
# fmt: off


def sgd(w: Array, g: Array, t: int, lr: float) -> Update:
    """Gradient descent: step against the gradient."""
    return (w - lr * g,)


def heavy_ball(w: Array, g: Array, b: Array, t: int, lr: float, momentum: float) -> Update:
    """PyTorch's momentum: step against a fading sum of gradients."""
    b = momentum * b + g
    return w - lr * b, b


def nesterov(w: Array, g: Array, b: Array, t: int, lr: float, momentum: float) -> Update:
    """Nesterov's momentum in the libraries' form, where w is already the look-ahead point."""
    b = momentum * b + g
    return w - lr * (g + momentum * b), b


def _pick_sgd(settings: Mapping[str, Any]) -> Callable[..., Update]:
    if np.any(settings["momentum"]):
        return nesterov if settings["nesterov"] else heavy_ball
    if settings["nesterov"]:
        raise ValueError("nesterov=True needs a momentum above 0, such as momentum=0.9.")
    return sgd


SGD = _optimizer(sgd, name="SGD", pick=_pick_sgd, lr=1e-3, momentum=0.0, nesterov=False)
SGD.__doc__ = "Gradient descent; with `momentum`, on a fading sum of gradients, or Nesterov's form."


def momentum(w: Array, g: Array, m: Array, t: int, lr: float, beta: float) -> Update:
    """Momentum as a moving average: the path of SGD(lr=(1 - beta) * lr, momentum=beta)."""
    m = beta * m + (1 - beta) * g
    return w - lr * m, m


Momentum = _optimizer(momentum, name="Momentum", lr=0.01, beta=0.9)


def adagrad(w: Array, g: Array, s: Array, t: int, lr: float, eps: float) -> Update:
    """AdaGrad (Duchi, Hazan and Singer): divide by the root of the sum of all squared gradients."""
    s = s + g**2
    return w - lr * g / (np.sqrt(s) + eps), s


Adagrad = _optimizer(adagrad, name="Adagrad", positional=1, lr=0.01, eps=1e-10)


def rmsprop(w: Array, g: Array, v: Array, t: int,
            lr: float, alpha: float, eps: float) -> Update:
    """RMSProp (Tieleman and Hinton). PyTorch's `alpha` is the book's β2, not the step size."""
    v = alpha * v + (1 - alpha) * g**2
    return w - lr * g / (np.sqrt(v) + eps), v


RMSprop = _optimizer(rmsprop, name="RMSprop", limits={"alpha": FRACTION},
                     lr=0.01, alpha=0.99, eps=1e-8)


def adam(w: Array, g: Array, m: Array, v: Array, t: int,
         lr: float, beta1: float, beta2: float, eps: float) -> Update:
    """Adam (Kingma and Ba): the average gradient over its root mean square, both unbiased."""
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g**2
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    w = w - lr * m_hat / (np.sqrt(v_hat) + eps)
    return w, m, v


Adam = _optimizer(adam, name="Adam", **ADAM)


def adamw(w: Array, g: Array, m: Array, v: Array, t: int,
          lr: float, beta1: float, beta2: float, eps: float, weight_decay: float) -> Update:
    """AdamW (Loshchilov and Hutter): shrink the weights directly, out of sight of m and v."""
    w = w - lr * weight_decay * w
    return adam(w, g, m, v, t, lr, beta1, beta2, eps)


AdamW = _optimizer(adamw, name="AdamW", **ADAM, weight_decay=0.01)


def adamax(w: Array, g: Array, m: Array, u: Array, t: int,
           lr: float, beta1: float, beta2: float, eps: float) -> Update:
    """AdaMax (Kingma and Ba): divide by a fading maximum of abs(g), which needs no correction."""
    m = beta1 * m + (1 - beta1) * g
    u = np.maximum(beta2 * u, np.abs(g) + eps)
    m_hat = m / (1 - beta1**t)
    return w - lr * m_hat / u, m, u


Adamax = _optimizer(adamax, name="Adamax", lr=2e-3, betas=(0.9, 0.999), eps=1e-8)


def nadam(w: Array, g: Array, m: Array, v: Array, P: Array, t: int,
          lr: float, beta1: float, beta2: float, eps: float, momentum_decay: float) -> Update:
    """NAdam (Dozat) in PyTorch's form: Adam with Nesterov's look-ahead, and a rising momentum μ."""
    mu = beta1 * (1 - 0.5 * 0.96 ** (momentum_decay * t))
    mu_next = beta1 * (1 - 0.5 * 0.96 ** (momentum_decay * (t + 1)))
    P = P * mu  # the product of every μ so far, which takes the place of β1**t
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g**2
    m_ahead = mu_next * m / (1 - P * mu_next) + (1 - mu) * g / (1 - P)
    v_hat = v / (1 - beta2**t)
    return w - lr * m_ahead / (np.sqrt(v_hat) + eps), m, v, P


NAdam = _optimizer(nadam, name="NAdam", start={"P": 1.0}, lr=2e-3, betas=(0.9, 0.999), eps=1e-8,
                   weight_decay=0.0, momentum_decay=4e-3)


def double_nesterov(w: Array, g: Array, m: Array, v: Array, t: int,
                    lr: float, beta1: float, beta2: float, eps: float) -> Update:
    """Look ahead on both moments. The idea is credited to FASFA; the formula is this book's own."""
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g**2
    m_ahead = (beta1 * m + (1 - beta1) * g) / (1 - beta1 ** (t + 1))
    v_ahead = (beta2 * v + (1 - beta2) * g**2) / (1 - beta2 ** (t + 1))
    return w - lr * m_ahead / (np.sqrt(v_ahead) + eps), m, v


DoubleNesterov = _optimizer(double_nesterov, name="DoubleNesterov", **ADAM)


def amsgrad(w: Array, g: Array, m: Array, v: Array, h: Array, t: int,
            lr: float, beta1: float, beta2: float, eps: float) -> Update:
    """AMSGrad as in Reddi, Kale and Kumar's paper, plus ε: the largest v so far, no correction."""
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g**2
    h = np.maximum(h, v)
    return w - lr * m / (np.sqrt(h) + eps), m, v, h


AMSGrad = _optimizer(amsgrad, name="AMSGrad", **ADAM)


def adamx(w: Array, g: Array, m: Array, v: Array, h: Array, t: int,
          lr: float, beta1: float, beta2: float, eps: float, beta1_decay: float) -> Update:
    """AdamX (Tran and Phong): AMSGrad with a decaying β1, and the old maximum rescaled to match."""
    beta1_now = beta1 * beta1_decay ** (t - 1)
    beta1_before = beta1 * beta1_decay ** max(t - 2, 0)
    h = ((1 - beta1_now) / (1 - beta1_before)) ** 2 * h
    return amsgrad(w, g, m, v, h, t, lr, beta1_now, beta2, eps)


AdamX = _optimizer(adamx, name="AdamX", **ADAM, beta1_decay=0.999)


def adasqrt(w: Array, g: Array, s: Array, t: int, lr: float, eps: float) -> Update:
    """AdaSqrt (Hu, Lin and Tang): AdaGrad with the root taken out and √t put in."""
    s = s + g**2
    return w - lr * t**0.5 * g / (s + eps), s


AdaSqrt = _optimizer(adasqrt, name="AdaSqrt", lr=0.01, eps=1e-8)


def radam(w: Array, g: Array, m: Array, v: Array, t: int,
          lr: float, beta1: float, beta2: float, eps: float) -> Update:
    """RAdam (Liu et al.) in PyTorch's form: scale the step by r while v rests on few samples."""
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g**2
    m_hat = m / (1 - beta1**t)
    rho_inf = 2 / (1 - beta2) - 1
    rho = rho_inf - 2 * t * beta2**t / (1 - beta2**t)  # in effect, how many samples v holds
    r = np.sqrt((rho - 4) * (rho - 2) * rho_inf) / np.sqrt((rho_inf - 4) * (rho_inf - 2) * rho)
    adaptive = r * m_hat * np.sqrt(1 - beta2**t) / (np.sqrt(v) + eps)
    step = np.where(rho > 5, adaptive, m_hat)  # with too few samples, plain momentum
    return w - lr * step, m, v


RAdam = _optimizer(radam, name="RAdam", **ADAM)


def lion(w: Array, g: Array, m: Array, t: int,
         lr: float, beta1: float, beta2: float, weight_decay: float) -> Update:
    """Lion (Chen et al.): step by the sign of a blend of the old average and the new gradient."""
    w = w - lr * (np.sign(beta1 * m + (1 - beta1) * g) + weight_decay * w)
    m = beta2 * m + (1 - beta2) * g
    return w, m


Lion = _optimizer(lion, name="Lion", lr=1e-4, betas=(0.9, 0.99))


def orthogonalize(U: Array) -> Array:
    """Push every singular value of a matrix to about 1, by five Newton-Schulz steps."""
    tall = U.shape[0] > U.shape[1]
    X = (U.T if tall else U) / (np.linalg.norm(U) + 1e-7)
    for _ in range(5):
        A = X @ X.T
        X = 3.4445 * X + (-4.7750 * A + 2.0315 * A @ A) @ X
    return X.T if tall else X


def muon(w: Array, g: Array, m: Array, t: int,
         lr: float, beta: float, weight_decay: float) -> Update:
    """Muon (Jordan et al.), for weight matrices of shape (in, out): orthogonalized momentum."""
    m = beta * m + (1 - beta) * g
    direction = orthogonalize(beta * m + (1 - beta) * g)
    n_in, n_out = w.shape
    return (1 - lr * weight_decay) * w - lr * max(1, n_out / n_in) ** 0.5 * direction, m


Muon = _optimizer(muon, name="Muon", elementwise=False, ndim=2, positional=1, lr=0.02, beta=0.95)
