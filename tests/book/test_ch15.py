"""What chapter 15's figures claim, and other right answers to its exercises."""

import numpy as np
import pytest

from minigrad import check
from minigrad.lab.figures import ch15_after_adam as figures


@pytest.mark.parametrize("degrees", figures.rotate.controls["degrees"].values)
def test_only_adam_and_lion_care_about_the_angle(degrees):
    for name in figures.RACERS:
        back = figures.path_at(name, degrees) @ figures.rotation(degrees)
        cares = name in ("Adam", "Lion") and degrees not in (0, 90)
        assert np.allclose(back, figures.path_at(name, 0), atol=1e-4) != cares, name


@pytest.mark.parametrize(("method", "verdict"), [("Lion", "a different"), ("Muon", "the same")])
def test_each_rule_gets_its_own_verdict(method, verdict):
    def descent(w, g, t, lr):
        return w - lr / 10 * g

    *_, theirs, yours = figures.rotate.given(rule=descent).scene(method=method)["panels"]
    assert theirs["title"] == f"{method}, turned back: {verdict} path"
    assert yours["title"] == "Your rule, turned back: the same path"


def test_other_right_answers_pass():
    def lion_in_place(w, g, m, t, lr, beta1, beta2):
        w -= lr * np.sign(g + beta1 * (m - g))
        m += (1 - beta2) * (g - m)
        return w, m

    def by_eigenvalues(G):
        if G.shape[0] < G.shape[1]:
            return by_eigenvalues(G.T).T
        squares, R = np.linalg.eigh(G.T @ G)
        return G @ R / np.sqrt(squares) @ R.T

    assert check.lion(lion_in_place)
    assert check.exact_orthogonalize(by_eigenvalues)
    assert check.schedule_free_average(lambda w, z, beta1: z + (w - z) / beta1)
