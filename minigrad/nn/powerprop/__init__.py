"""Powerpropagation (Schwarz et al.): a layer whose weights can be pruned hard, and its tools.

The layer trains φ and computes with w = φ·|φ|^(p−1), so that small weights learn slowly.
"""

from .layer import PowerLinear
from .rule import PowerAdam, power_adam, power_adam_at

__all__ = ["PowerAdam", "PowerLinear", "power_adam", "power_adam_at"]
