"""Not a part of minigrad: importing it says what to write instead."""

from ..torch_names import NN, advice

raise ImportError(advice("functional", NN))
