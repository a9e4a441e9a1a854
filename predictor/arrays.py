"""Names for the kinds of array in use, and two operations that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]
"""A number for every word or token, by id."""


def offsets(sizes: Ints, dtype: type[np.integer[Any]] = np.int32) -> Ints:
    """Where each run of these sizes starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, dtype)
    np.cumsum(sizes, dtype=dtype, out=starts[1:])
    return starts


def narrow(values: Ints) -> Ints:
    """The same numbers in the smallest unsigned type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)), copy=False)
