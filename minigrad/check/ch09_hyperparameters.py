"""Checks for chapter 9."""

import numpy as np

from ..optim import rules
from .adam_parts import ADAM_CASES, AdamParts
from .core import Check, Mistake, Section
from .draws import any_step
from .sections import EPSILON

tensorflow_adam = Check(
    "tensorflow_adam",
    AdamParts(denominator=lambda v_hat, eps, weight: np.sqrt(v_hat) + eps / np.sqrt(weight)),
    returns=["w", "m", "v"],
    elementwise=True,
    cases=ADAM_CASES,
    wide=any_step(rules.adam),
    section=EPSILON,
    mistakes=[
        Mistake(
            "This is the paper's form",
            "It is a right Adam, but TensorFlow adds ε to the root of the uncorrected v.",
            rules.adam,
        ),
        *(
            Mistake(name, hint, AdamParts(denominator=denominator))
            for name, hint, denominator in [
                (
                    "ε is under the root",
                    "Both forms take the root first.",
                    lambda v_hat, eps, weight: np.sqrt(v_hat + eps / weight),
                ),
                (
                    "ε is missing",
                    "Without ε the two forms are the same, and both can divide by zero.",
                    lambda v_hat, eps, weight: np.sqrt(v_hat),
                ),
                (
                    "v is not corrected",
                    "Both corrections have to move into the step size.",
                    lambda v_hat, eps, weight: np.sqrt(v_hat * weight) + eps,
                ),
                (
                    "The correction of v has no root",
                    "It came out from under a root, and has to bring the root with it.",
                    lambda v_hat, eps, weight: (np.sqrt(v_hat * weight) + eps) / weight,
                ),
                (
                    "The correction of v is upside down",
                    "Correcting v makes the denominator larger, and so the step smaller.",
                    lambda v_hat, eps, weight: (np.sqrt(v_hat * weight) + eps) * np.sqrt(weight),
                ),
            ]
        ),
    ],
)

beta_for_batch = Check(
    "beta_for_batch",
    lambda beta, old, new: beta ** (new / old),
    returns=["β"],
    cases=[
        {"beta": 0.9, "old": 32, "new": 64},
        {"beta": 0.95, "old": 512, "new": 8},
        {"beta": 0.99, "old": 2, "new": 301},
    ],
    wide=lambda draw: {"beta": draw.beta(), "old": draw.count(1, 4096), "new": draw.count(1, 4096)},
    section=Section("09-hyperparameters", "Three knobs at once"),
    mistakes=[
        Mistake(
            "The ratio is upside down",
            "Larger batches mean fewer steps for the same examples, so each must forget more.",
            lambda beta, old, new: beta ** (old / new),
        ),
        Mistake(
            "This is only an approximation",
            "Scaling 1 − β is close for small changes, but can make β negative. Forgetting "
            "compounds, like interest.",
            lambda beta, old, new: 1 - (1 - beta) * new / old,
        ),
        Mistake(
            "The ratio is rounded down",
            "One batch size need not be a multiple of the other.",
            lambda beta, old, new: beta ** (new // old),
        ),
        Mistake(
            "β is scaled in proportion",
            "Two steps keep β of β of the old average, and not twice or half as much.",
            lambda beta, old, new: beta * old / new,
        ),
    ],
)
