"""A tiny autograd engine with PyTorch's habits, written to be read.

>>> x = Value(3.0)
>>> (x * x).backward()
>>> x.grad
6.0
"""

from typing import TYPE_CHECKING

from . import nn, optim, torch_names
from .checkpoint import load, save
from .functions import concatenate, maximum, minimum, stack, where
from .gradcheck import gradcheck
from .graph import no_grad
from .scalar import Value
from .sweep import sweep, trace
from .tensor import Tensor

__version__ = "0.2.0"

__all__ = [
    "Tensor",
    "Value",
    "concatenate",
    "gradcheck",
    "load",
    "maximum",
    "minimum",
    "nn",
    "no_grad",
    "optim",
    "save",
    "stack",
    "sweep",
    "trace",
    "where",
]

if not TYPE_CHECKING:
    __getattr__ = torch_names.explainer(__name__, torch_names.MINIGRAD)
