"""The figures behind the Explore page, exact over all the text counted."""

from collections import Counter
from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictor import text
from predictor.arrays import Ints, Mask
from predictor.build.corpus import Passage, SourceSize
from predictor.build.grouping import tally
from predictor.build.phrases import LONGEST, PhraseCounter, spectrum
from predictor.build.words import Words, strings
from predictor.build.workshop import Workshop
from predictor.languages import Language
from predictor.tables import Json

MOST_SOURCES = 8
_DISTINCTIVE = 30
_STEPS = ("tokenised", "numbers", "punctuation", "profanity", "stop words")


def gather_statistics(words: Words, language: Language, workshop: Workshop) -> Json:
    sizes, source_of_file = _pool_sources(words.corpus.sizes)
    survived = _steps_survived(words, language)
    word_sets = {"all": survived >= len(_STEPS) - 1, "content": survived == len(_STEPS)}
    phrases = PhraseCounter(words, word_sets, len(sizes), workshop)
    id_if_word = np.arange(len(survived), dtype=np.int32) * words.is_word

    def survey(passage: Passage) -> tuple[int, Ints, Ints, Ints, dict[int, int]]:
        ids = words.ids(passage)
        source = source_of_file[passage.source]
        word_ids = id_if_word.take(ids)
        phrases.deal(word_ids, source)
        line_starts = np.flatnonzero(ids == text.LINE_ID)
        line_survived = tally(np.maximum.reduceat(survived.take(ids), line_starts), len(_STEPS) + 1)
        lengths = spectrum(np.add.reduceat(word_ids > 0, line_starts, dtype=np.int32))
        return source, *np.unique_counts(ids), line_survived, lengths

    # A row a source, and a last one for all of them.
    counts = np.zeros((len(sizes) + 1, len(survived)), np.int64)
    lines = np.zeros((len(sizes) + 1, len(_STEPS) + 1), np.int64)
    line_lengths: list[Counter[int]] = [Counter() for _ in counts]
    for source, ids, times, line_survived, lengths in workshop.run(
        "Surveying", survey, words.corpus.passages
    ):
        for row in (source, -1):
            counts[row, ids] += times
            lines[row] += line_survived
            line_lengths[row].update(lengths)
    phrases.count()
    rankings = phrases.rankings | phrases.rank(np.arange(len(survived))[:, None], counts[:-1])

    def top(source: int, word_set: str, length: int) -> list[tuple[str, int]]:
        ranking = rankings[source, word_set, length]
        spelt = [" ".join(words.usual_form[n].as_py() for n in ids) for ids in ranking.phrases]
        return list(zip(spelt, ranking.counts.tolist(), strict=True))

    def describe(source: int, size: SourceSize) -> Json:
        tokens = tally(survived, len(_STEPS) + 1, counts[source])
        return asdict(size) | {
            "cleaning": [
                (step, int(lines[source, n:].sum()), int(tokens[n:].sum()))
                for n, step in enumerate(_STEPS, 1)
            ],
            "line_lengths": sorted(line_lengths[source].items()),
            "spectra": {"1": sorted(spectrum(counts[source, words.is_word]).items())},
            "top": {
                name: {str(n): top(source, name, n) for n in range(1, LONGEST + 1)}
                for name in word_sets
            },
            "distinctive": _distinctive(counts[source], counts[-1], word_sets["all"], words),
        }

    total = describe(len(sizes), _added("all text", sizes))
    total["spectra"] |= {str(n): sorted(counter.items()) for n, counter in phrases.spectra.items()}
    return {"total": total, "sources": [describe(n, size) for n, size in enumerate(sizes)]}


def _pool_sources(files: list[SourceSize]) -> tuple[list[SourceSize], list[int]]:
    """No chart is legible with a series for each of a hundred files, so small ones are pooled."""
    if len(files) <= MOST_SOURCES:
        return files, list(range(len(files)))
    by_size = sorted(range(len(files)), key=lambda n: -files[n].words)
    largest, rest = sorted(by_size[: MOST_SOURCES - 1]), by_size[MOST_SOURCES - 1 :]
    sources = [*(files[n] for n in largest), _added("other files", [files[n] for n in rest])]
    return sources, [largest.index(n) if n in largest else len(largest) for n in range(len(files))]


def _added(name: str, sizes: list[SourceSize]) -> SourceSize:
    return SourceSize(
        name,
        sum(size.bytes for size in sizes),
        sum(size.lines for size in sizes),
        sum(size.words for size in sizes),
        max(size.longest_line for size in sizes),
    )


def _steps_survived(words: Words, language: Language) -> Ints:
    """For each token, how many of `_STEPS` leave it in. Addresses go with the numbers."""
    survived = np.where(words.is_word, 5, 2).astype(np.uint8)
    stop_words = pa.array(language.stop_words, pa.string())
    survived[pc.is_in(words.spelling, stop_words).to_numpy(zero_copy_only=False)] = 4
    survived[
        np.fromiter(map(language.is_profane, strings(words.spelling)), bool) & words.is_word
    ] = 3
    survived[: len(text.RESERVED)] = list(map(text.is_predicted, text.RESERVED))
    return survived


def _distinctive(
    counts: Ints, totals: Ints, allowed: Mask, words: Words
) -> list[tuple[str, float, int, int]]:
    """Words by the z-score of their log odds here against elsewhere.

    Each count gets half a word added, so that a word unseen on one side has finite odds.
    """
    ids = np.flatnonzero(allowed)
    here, elsewhere = counts[ids], totals[ids] - counts[ids]
    if not here.any() or not elsewhere.any():
        return []
    log_odds = [np.log((side + 0.5) / (side.sum() - side + 0.5)) for side in (here, elsewhere)]
    z = (log_odds[0] - log_odds[1]) / np.sqrt(1 / (here + 0.5) + 1 / (elsewhere + 0.5))
    ahead = np.flatnonzero((z > 0) & (here > 0))
    return [
        (words.usual_form[ids[n]].as_py(), round(float(z[n]), 2), int(here[n]), int(elsewhere[n]))
        for n in ahead[np.argsort(-z[ahead], kind="stable")[:_DISTINCTIVE]]
    ]
