"""Who gets the one neural thread, and for how long a keystroke waits for it.

A keystroke gets one answer: the neural one if its forward pass ends by the deadline, else the
tables'. A late pass still runs to its end, so the word's next letter finds it done. Only a few
passes may wait at once, one a visitor: past that, the tables answer and nothing queues.
"""

import asyncio
import time

from predictor.web.neural import NeuralLayer
from predictor.web.visitor import Visitor

KEY_SECONDS = 0.030
PATIENT_SECONDS = 0.5  # after a paste or a changed setting, when no finger is on its way
MOST_WAITING = 4  # about as many passes as fit in a keystroke's deadline


async def read_in_time(layer: NeuralLayer, visitor: Visitor, text: str, seconds: float) -> bool:
    """Whether the neural model has read `text` for this visitor within `seconds`."""
    if not visitor.take_seat():
        return False
    user, keystroke = visitor.user, visitor.keystroke
    deadline = time.monotonic() + seconds
    while not user.has_read(text):
        left = deadline - time.monotonic()
        if left <= 0 or visitor.keystroke != keystroke:
            return False
        if visitor.reading is None or visitor.reading.done():
            if layer.waiting >= MOST_WAITING:
                return False
            visitor.reading = layer.run(user.read_ahead, text)
        reading = visitor.reading
        await asyncio.wait([reading], timeout=left)
        if reading.done() and (reading.cancelled() or reading.exception()):
            return False
    return True


async def phrase_if_idle(layer: NeuralLayer, visitor: Visitor, text: str) -> str:
    """The grey phrase. It gives way between passes to any keystroke, its own visitor's too."""
    user, keystroke = visitor.user, visitor.keystroke
    if visitor.reading:
        await asyncio.wait([visitor.reading])
    if visitor not in visitor.crowd.seated or layer.waiting or visitor.keystroke != keystroke:
        return ""

    def still_wanted() -> bool:
        return visitor.keystroke == keystroke and layer.waiting == 1

    return await layer.run(user.phrase, text, still_wanted)
