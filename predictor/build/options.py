"""What a build can be asked for."""

import os
import re
from dataclasses import dataclass

from predictor.errors import NextwordError

_LEAST_MEMORY_MB = 700
_SHARED_MB = 500  # libraries, the word list and the finished tables
_WORKER_MB = 200
_BYTES_A_ROW = 400  # temporaries while a bin is counted
_BYTES_A_CHUNK = 1000  # about 200 in the cache itself, which so gets a fifth of the budget


@dataclass(frozen=True)
class Options:
    """Everything that shapes the tables. docs/training.md explains each."""

    order: int = 4
    sample: float = 1.0
    seed: int = 0
    holdout: float = 0.0
    vocabulary: int | None = None
    max_mb: float = 30.0
    locale: str = "en_US"
    drop_profane_lines: bool = False

    def __post_init__(self) -> None:
        rules = {
            "--order must be from 1 to 6": 1 <= self.order <= 6,
            "--sample must be a share above 0 and up to 1, such as 0.1": 0 < self.sample <= 1,
            "--holdout must be a share from 0 to below 1, such as 0.01": 0 <= self.holdout < 1,
            "--seed must not be negative": self.seed >= 0,
            "--vocabulary must be at least 1": self.vocabulary is None or self.vocabulary >= 1,
            "--max-mb must be above 0 and up to 2000": 0 < self.max_mb <= 2000,
            "--locale must look like en_US or de": re.fullmatch(
                r"[A-Za-z]{2,3}([_-][A-Za-z]+)?", self.locale
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise NextwordError(f"{rule}.")

    @property
    def language(self) -> str:
        return re.split("[_-]", self.locale)[0].lower()

    @property
    def vocabulary_size(self) -> int:
        """By default, as many words as leave most of the size budget to the n-grams."""
        return self.vocabulary or max(1, min(150_000, int(self.max_mb * 20_000)))


@dataclass(frozen=True)
class Budget:
    """How a build spends its memory. None of it changes the tables."""

    workers: int
    most_rows: int
    """Rows that one worker may count at once."""
    cached_chunks: int

    @classmethod
    def within(cls, memory_mb: float) -> "Budget":
        if memory_mb < _LEAST_MEMORY_MB:
            raise NextwordError(f"--memory must be at least {_LEAST_MEMORY_MB} MB.")
        spare_mb = (memory_mb - _SHARED_MB) * 0.75
        workers = max(1, min(os.cpu_count() or 1, int(spare_mb / _WORKER_MB)))
        return cls(
            workers,
            most_rows=int(spare_mb * 1e6 / workers / _BYTES_A_ROW),
            cached_chunks=int(memory_mb * 1e6 / _BYTES_A_CHUNK),
        )

    @property
    def bin_rows(self) -> int:
        """Rows to aim for in a bin: few enough to be counted mostly in the processor's cache."""
        return min(self.most_rows // 2, 500_000)
