"""What every stage works with: threads, a progress bar and scratch space on disk."""

import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from predictor.build.options import Budget

Item = TypeVar("Item")
Result = TypeVar("Result")


class Spilled(NamedTuple):
    """Where an array lies in a `Spill`."""

    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class Spill:
    """Arrays in a nameless file, which the system deletes however the build ends."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()

    def put(self, array: NDArray[Any]) -> Spilled:
        with self._lock:
            offset = self._file.seek(0, 2)
            self._file.write(np.ascontiguousarray(array).data)
        return Spilled(offset, array.shape, array.dtype)

    def get(self, spilled: Spilled) -> NDArray[Any]:
        array = np.empty(spilled.shape, spilled.dtype)
        self.read_into(array, spilled.offset)
        return array

    def read_into(self, array: NDArray[Any], offset: int) -> None:
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(array.data)

    def close(self) -> None:
        self._file.close()


class Workshop(ExitStack):
    """Threads use every core here, because NumPy and Arrow do the work outside Python's lock."""

    def __init__(self, budget: Budget, scratch: Path, progress: bool) -> None:
        super().__init__()
        self.budget = budget
        self._scratch = scratch
        self._progress = progress
        # A thread back from NumPy would wait 5 ms for one that is tokenising, at every call.
        self.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0002)

    def spill(self) -> Spill:
        spill = Spill(self._scratch)
        self.callback(spill.close)
        return spill

    def bar(self, stage: str, total: int) -> "tqdm[Any]":
        # Arrow's allocator and the system's would both keep the last stage's memory.
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()
        shape = "{desc:<22}{percentage:3.0f}%|{bar:30}| {elapsed}"
        return tqdm(
            desc=stage, total=total, bar_format=shape, mininterval=0.5, disable=not self._progress
        )

    def stream(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, in parallel, and reading only a little ahead."""
        with ThreadPoolExecutor(self.budget.workers) as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * self.budget.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def run(
        self, stage: str, work: Callable[[Item], Result], items: list[Item]
    ) -> Iterator[Result]:
        """`stream` with a progress bar."""
        with self.bar(stage, len(items)) as bar:
            for result in self.stream(work, items):
                bar.update()
                yield result
