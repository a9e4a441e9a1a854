"""The neural layer as a server sees it: fetched in the background, and run on one thread."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from predictor import Predictor
from predictor.errors import NextwordError
from predictor.web.faults import explain

if TYPE_CHECKING:
    from predictor.engine.neural import NeuralModel

Result = TypeVar("Result")
State = Literal["off", "unused", "loading", "ready", "failed"]


class NeuralLayer:
    def __init__(self, enabled: bool) -> None:
        self.state: State = "unused" if enabled else "off"
        self.message = ""
        self.waiting = 0  # jobs given to the thread and not yet finished
        self._model: NeuralModel | None = None
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="neural")

    def equip(self, predictor: Predictor) -> None:
        """Give `predictor` the neural model if it is ready; the first call starts the fetch."""
        if self.state == "off" or not predictor.can_use_neural:
            return
        if self.state == "unused":
            self.state, self.message = "loading", "Loading the neural model."
            threading.Thread(target=self._load, args=[predictor], daemon=True).start()
        elif self.state == "ready" and self._model:
            predictor.use_neural(self._model)

    def run(self, job: Callable[..., Result], *arguments: object) -> asyncio.Future[Result]:
        """Start `job` on the neural thread, after those that are waiting."""
        future = asyncio.get_running_loop().run_in_executor(self._worker, job, *arguments)
        self.waiting += 1
        future.add_done_callback(self._finished)
        return future

    def _finished(self, future: asyncio.Future[Any]) -> None:
        self.waiting -= 1
        # Taken here, or asyncio would log its message, which may quote a visitor's text.
        if not future.cancelled() and (error := future.exception()):
            explain(error)

    def _load(self, first_user: Predictor) -> None:
        try:
            # Imported here, so that a server on the tables alone never pays for ONNX Runtime.
            from predictor.engine.neural import load_neural

            self._model = load_neural(report=self._report)
            first_user.use_neural(self._model)  # indexes its vocabulary: slow, the first time
        except Exception as error:
            reason = str(error) if isinstance(error, NextwordError) else repr(error)
            self._report(f"Using the tables only. {' '.join(reason.split())}")
            self.state = "failed"
        else:
            self._report("The neural model is on.")
            self.state = "ready"

    def _report(self, message: str) -> None:
        self.message = message
        print(message, file=sys.stderr, flush=True)
