"""Where a `Value` keeps the arrows that lead to it, and how it knows that they are out of date.

Its `inputs` are pairs of (node, slope). Python's garbage collector looks through every tuple that
holds an object, and with three more of those for each node, a network takes twice as long. So the
pairs are taken apart on the way in, and put together again on the way out.
"""

from typing import Any

from .graph import CHANGED, Differentiable, paused

Pairs = tuple[tuple[Any, float], ...]


class WithInputs(Differentiable):
    __slots__ = ("_a", "_b", "_edits_seen", "_slope_a", "_slope_b", "edits")
    edits: int  # how often its number has been changed

    def connect(self, inputs: Pairs) -> bool:
        """Keep up to two pairs, and say whether there were any. A constant gets no arrow."""
        self._a = self._b = None
        self.edits = self._edits_seen = 0
        for source, slope in () if paused.get() else inputs:
            if not source.requires_grad:
                continue
            if self._a is None:
                self._a, self._slope_a = source, slope
            elif self._b is None:
                self._b, self._slope_b = source, slope
            else:
                raise ValueError("A Value has two inputs at most. Combine them two at a time.")
            self._edits_seen += source.edits
        return self._a is not None

    @property
    def inputs(self) -> Pairs:
        """Pairs of (node, slope). A leaf has none. Once an input has changed, they are refused."""
        a, b = self._a, self._b
        if a is None:
            return ()
        if a.edits + (0 if b is None else b.edits) != self._edits_seen:
            raise RuntimeError(CHANGED)
        return ((a, self._slope_a),) if b is None else ((a, self._slope_a), (b, self._slope_b))
