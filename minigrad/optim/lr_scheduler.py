"""Not a part of minigrad: importing it says what to write instead."""

from ..torch_names import OPTIM, advice

raise ImportError(advice("lr_scheduler", OPTIM))
