"""Why a row has no number, or a number to be wary of."""

from __future__ import annotations

from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

# A `Status` for each row.
Flags = NDArray[np.uint8]


class Status(IntFlag):
    """Flags on a row that has no number, or a number to be wary of. `text` gives them in words."""

    OK = 0
    NO_RULE_FIRED = 1
    MISSING_INPUT = 2
    OUT_OF_RANGE = 4
    UNSEEN_CATEGORY = 8
    EXTRAPOLATION = 16
    EMPTY_OUTPUT = 32
    NOT_A_NUMBER = 64

    @property
    def text(self) -> str:
        return "; ".join(text for flag, text in _TEXTS.items() if flag in self) or "ok"


_TEXTS = {
    Status.NO_RULE_FIRED: "no rule fired",
    Status.EMPTY_OUTPUT: "fired terms lie outside the output range",
    Status.MISSING_INPUT: "missing input",
    Status.NOT_A_NUMBER: "input is not a number",
    Status.UNSEEN_CATEGORY: "unseen category",
    Status.OUT_OF_RANGE: "input out of range",
    Status.EXTRAPOLATION: "extrapolation",
}
