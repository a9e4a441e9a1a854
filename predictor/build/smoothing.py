"""Stage 4: what modified Kneser-Ney needs to know of the n-grams before any is pruned."""

import numpy as np

from predictor.arrays import Ints
from predictor.build.counting import Counted, Level
from predictor.build.grouping import tally

FALLBACK_DISCOUNTS = [0.5, 1.0, 1.5]


def counts_of_counts(counts: Ints) -> Ints:
    """How many n-grams have a count of 1, 2, 3 and 4."""
    return tally(np.minimum(counts, 5), 6)[1:5]


def shard_counts_of_counts(counted: Counted) -> Ints:
    """`counts_of_counts`, a row for each order from 2."""
    table = np.array([counts_of_counts(counts) for counts in counted.continuations])
    table[:, 0] += counted.singletons
    return table


def discounts(n: Ints) -> list[float]:
    """Chen and Goodman's discounts for counts of 1, 2, and 3 or more.

    Their estimate needs counts that thin out as in real text, which tiny corpora lack.
    """
    if not n.all():
        return FALLBACK_DISCOUNTS
    y = n[0] / (n[0] + 2 * n[1])
    estimates = [round(float(k - (k + 1) * y * n[k] / n[k - 1]), 6) for k in (1, 2, 3)]
    usable = all(0 < discount < k for k, discount in enumerate(estimates, 1))
    return estimates if usable else FALLBACK_DISCOUNTS


def claimed(longer: Level, size: int) -> Ints:
    """Occurrences of each of `size` n-grams that the kept `longer` ones account for.

    Kneser-Ney counts an n-gram once for each longer one that it ends. A pruned n-gram can no
    longer speak for its occurrences, so they all go back to the shorter one (Siivola, Hirsimäki
    and Virpioja's revised Kneser pruning). With nothing pruned this is plain Kneser-Ney.
    """
    return tally(longer.suffix, size, longer.count - 1)
