"""Try it on my text: score a visitor's passage without holding up anyone's typing."""

import asyncio
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from predictor import text
from predictor.engine.methods import NEURAL
from predictor.errors import NextwordError
from predictor.evaluate.measures import MEASURES
from predictor.evaluate.replay import Attempt, replay
from predictor.tables import Json
from predictor.web import limits
from predictor.web.charts.chart import Cell, Chart, counted
from predictor.web.neural import NeuralLayer
from predictor.web.requests import Request

Item = tuple[int, Attempt]  # a line's number, and one of its words

GRADES = [
    "First suggestion",
    "Among the three",
    "After one or two letters",
    "After more letters",
    "Never offered",
]
SLICE_SECONDS = 0.002
REST_SECONDS = 0.001
YIELD_SECONDS = 0.2  # how long a word waits for typists to leave the neural thread

# All visitors' passages take turns at one slice, so their number does not add to a typist's wait.
_turn = asyncio.Lock()
_scoring: set[int] = set()


async def score_passage(request: Request) -> Json:
    model = await request.model()
    method = request.choice("method", model.methods)
    is_neural = method == NEURAL
    limit = limits.NEURAL_PASSAGE_CHARS if is_neural else limits.PASSAGE_CHARS
    lines = text.lines(unicodedata.normalize("NFC", request.text("passage", limit)))
    if id(request.visitor) in _scoring:
        raise NextwordError("Your last passage is still being scored.")

    _scoring.add(id(request.visitor))
    user = model.new_user()
    neural = request.models.neural if is_neural else None
    try:
        attempts = (
            (row, word) for row, line in enumerate(lines) for word in replay(user, line, method)
        )
        log: list[list[Attempt]] = [[] for _ in lines]
        while scored := await _take_turn(attempts, neural):
            for row, word in scored:
                log[row].append(word)
    finally:
        _scoring.discard(id(request.visitor))
        user.close()
    return await asyncio.to_thread(describe, lines, log)


async def _take_turn(attempts: Iterator[Item], neural: NeuralLayer | None) -> list[Item]:
    async with _turn:
        await asyncio.sleep(REST_SECONDS)
        if neural is None:
            return _one_slice(attempts)
        deadline = time.monotonic() + YIELD_SECONDS
        while neural.waiting and time.monotonic() < deadline:
            await asyncio.sleep(REST_SECONDS)
        return await neural.run(_one_slice, attempts)


def _one_slice(attempts: Iterator[Item]) -> list[Item]:
    deadline = time.perf_counter() + SLICE_SECONDS
    done = []
    for attempt in attempts:
        done.append(attempt)
        if time.perf_counter() > deadline:
            break
    return done


def grade(word: Attempt) -> int:
    """An index into GRADES."""
    if word.rank is not None:
        return min(word.rank, 1)
    if word.letters is None:
        return 4
    return 2 if word.letters <= 2 else 3


def describe(lines: Sequence[str], log: Sequence[Sequence[Attempt]]) -> Json:
    """The totals, and the passage in pieces: plain text, or [letters typed, the rest, grade]."""
    words = [word for line in log for word in line]
    if not words:
        raise NextwordError("There are no words in the passage.")
    pieces: list[str | tuple[str, str, int]] = []
    for line, attempts in zip(lines, log, strict=True):
        end = 0
        for word in attempts:
            typed = word.keys - 1
            pieces += [line[end : word.start], (word.word[:typed], word.word[typed:], grade(word))]
            end = word.start + len(word.word)
        pieces.append(f"{line[end:]}\n")

    top1, top3, saved = (MEASURES[name].over(words) for name in ("top1", "top3", "keys_saved"))
    reading = (
        f"Of {counted(len(words), 'word')}, {top1:.0f}% were the first suggestion and {top3:.0f}% "
        f"among the three; typing them takes {counted(sum(word.keys for word in words), 'key')} "
        f"instead of {sum(word.keys_unaided for word in words):,}, which saves {saved:.0f}%."
    )
    rows: list[list[Cell]] = [
        [word.word, GRADES[grade(word)], word.keys, word.keys_unaided] for word in words
    ]
    chart = Chart(reading, ["Word", "Offered", "Keys", "Keys unaided"], rows)
    tally = Counter(map(grade, words))
    legend = [f"{name}: {tally[index]:,}" for index, name in enumerate(GRADES)]
    return {"reading": reading, "csv": chart.csv(), "legend": legend, "pieces": pieces}
