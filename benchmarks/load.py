"""Many typists at once over the real websocket, against a server that this starts on loopback."""

import argparse
import asyncio
import random
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from benchmarks.client import Client, visit
from benchmarks.measure import percentiles, print_table, tree_memory_mb
from benchmarks.serving import Server, prose
from predictor.text import WINDOW

PHRASE_PAUSE_SECONDS = 0.09  # as on the page
MEMORY_SAMPLES = 10
VISITORS_AT_ONCE = 10


@dataclass
class Tally:
    reply_ms: list[float] = field(default_factory=list)
    neural: int = 0
    phrases: int = 0
    errors: list[str] = field(default_factory=list)


async def press(client: Client, text: str, caret: int, tally: Tally, newest: list[int]) -> None:
    """All that the page sends for one key: its suggestions, its learning and its phrase."""
    before = text[max(0, caret - WINDOW) : caret]
    newest[0] = caret
    try:
        start = time.perf_counter()
        offer = await client.suggest(before)
        tally.reply_ms.append((time.perf_counter() - start) * 1e3)
        if before[-1].isspace():
            line = before[before.rfind("\n", 0, -1) + 1 :]
            await client.request("words.revise", old=line[:-1], new=line)
        tally.neural += offer["method"] == "neural"
        if "neural" in offer["status"]["methods"]:
            await asyncio.sleep(PHRASE_PAUSE_SECONDS)
            if newest[0] == caret and await client.request("phrase", before=before):
                tally.phrases += 1
    except Exception as error:
        tally.errors.append(repr(error))


async def type_text(url: str, text: str, rate: float, seconds: float, tally: Tally) -> None:
    """Keys go out on their own clock, whether or not replies keep up."""
    rhythm = random.Random(text)
    await asyncio.sleep(rhythm.random())
    async with visit(url) as client, asyncio.TaskGroup() as keys:
        due = time.perf_counter()
        end, newest = due + seconds, [0]
        for caret in range(1, len(text)):
            due += rhythm.uniform(0.5, 1.5) / rate
            if due > end:
                break
            await asyncio.sleep(due - time.perf_counter())
            keys.create_task(press(client, text, caret, tally, newest))


async def crowd(
    server: Server, lines: list[str], typists: int, rate: float, seconds: float
) -> None:
    tally, memory = Tally(), []
    texts = ["\n".join(lines[number::typists]) for number in range(typists)]
    async with asyncio.TaskGroup() as group:
        for text in texts:
            group.create_task(type_text(server.url, text, rate, seconds, tally))
        for _ in range(MEMORY_SAMPLES):
            await asyncio.sleep(seconds / MEMORY_SAMPLES)
            memory.append(tree_memory_mb(server.pid))
    replies = len(tally.reply_ms)
    timings = percentiles(tally.reply_ms, 50, 95, 99)
    counts = [len(tally.errors), 100 * tally.neural / replies, tally.phrases]
    print_table(
        ["Typists", "Replies", "Median ms", "p95 ms", "p99 ms", "Errors", "Neural %", "Phrases"],
        [[typists, replies, *timings, *counts]],
    )
    print("MB over the run:", " ".join(f"{mb:.0f}" for mb in memory), *set(tally.errors), "\n")


async def come_and_go(server: Server, lines: list[str], visitors: int) -> None:
    """Each visitor brings words, learns more, gets suggestions and leaves."""

    async def pass_through(number: int) -> None:
        first = number * 50 % len(lines)
        own = lines[first : first + 50]
        document = {"format": "nextword-words", "version": 1, "sentences": own, "blocked": []}
        async with visit(server.url, document=document) as client:
            await client.request("words.revise", old="", new=f"{own[0]}\n")
            await client.suggest(own[0][:40], patient=True)

    async def memory_after(numbers: range) -> float:
        for start in range(0, len(numbers), VISITORS_AT_ONCE):
            await asyncio.gather(*map(pass_through, numbers[start : start + VISITORS_AT_ONCE]))
        await asyncio.sleep(3)
        return tree_memory_mb(server.pid)

    marks = [visitors * quarter // 4 for quarter in range(5)]
    memory = [await memory_after(range(-2 * VISITORS_AT_ONCE, 0))]
    memory += [await memory_after(range(*span)) for span in pairwise(marks)]
    print_table(["Visitors come and gone", *map(str, marks)], [["MB", *memory]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a folder of .txt files for the typists to type")
    parser.add_argument("--typists", type=int, nargs="*", default=[40, 100])
    parser.add_argument("--seconds", type=float, default=300, help="for each number of typists")
    parser.add_argument("--rate", type=float, default=5, help="keys a second")
    parser.add_argument("--visitors", type=int, default=1000, help="how many come and go")
    parser.add_argument("--no-neural", dest="neural", action="store_false")
    options = parser.parse_args()
    lines = prose(options.text)
    with Server(neural=options.neural) as server:
        if options.neural:
            server.wait_for_neural()
        if options.visitors:
            asyncio.run(come_and_go(server, lines, options.visitors))
        for typists in options.typists:
            asyncio.run(crowd(server, lines, typists, options.rate, options.seconds))


if __name__ == "__main__":
    main()
