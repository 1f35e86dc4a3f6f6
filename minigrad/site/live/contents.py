"""Notice whether anything inside some objects has changed."""

import gc
import pickle
import random
import zlib
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

OPAQUE = (bytearray, random.Random, np.random.Generator, np.random.RandomState)


class Contents:
    """All that can be reached from some objects, at one moment. Libraries are left out."""

    def __init__(self, objects: Iterable[Any]) -> None:
        self.reached: list[Any] = []  # kept alive, so that no new object can take an old one's id
        self.insides: list[Any] = []
        seen, waiting = set(), list(objects)
        while waiting:
            x = waiting.pop()
            self.reached.append(x)
            if id(x) not in seen:
                seen.add(id(x))
                waiting += self._open(x)

    def same_as(self, other: "Contents") -> bool:
        same_objects = list(map(id, self.reached)) == list(map(id, other.reached))
        return same_objects and self.insides == other.insides

    def _open(self, x: Any) -> list[Any]:
        """The objects that x holds. What it holds in another form is noted in `insides`."""
        if isinstance(x, np.ndarray) and x.dtype != object:
            self.insides.append((x.shape, zlib.crc32(x.tobytes())))
        elif isinstance(x, np.ndarray):
            return list(x.flat)
        elif isinstance(x, OPAQUE):
            self.insides.append(pickle.dumps(x))
        elif isinstance(x, Iterator):
            self.insides.append(object())  # there is no telling, so it never compares equal
        elif isinstance(x, FunctionType) and x.__module__ == "__main__":
            return [x.__defaults__, x.__kwdefaults__, x.__closure__, vars(x)]
        elif isinstance(x, type) and x.__module__ == "__main__":
            return list(vars(x).values())
        elif isinstance(x, (dict, list, set)):
            self.insides.append(len(x))
            return [*x, *x.values()] if isinstance(x, dict) else list(x)
        elif not isinstance(x, (BuiltinFunctionType, FunctionType, ModuleType, type)):
            return gc.get_referents(x)
        return []
