"""Stage 2: fold forms into words, rank them, and choose the vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictor import text
from predictor.arrays import Ints, Mask
from predictor.build.corpus import AFTER_NAME, OPENING, PLAIN, Corpus, Passage
from predictor.build.grouping import tally
from predictor.build.spelling import find_misspellings
from predictor.tables import Vocabulary

_BATCH = 1 << 16


@dataclass(frozen=True)
class Words:
    """Every distinct token of the corpus in lower case: markers first, then by falling count.

    The vocabulary is the head of this list, so its words have the same ids here.
    """

    corpus: Corpus
    spelling: pa.Array
    usual_form: pa.Array
    capital_after_name: Mask
    counts: Ints
    alphabetical_rank: Ints
    is_word: Mask
    id_of_form: Ints

    def ids(self, passage: Passage) -> Ints:
        return self.id_of_form.take(self.corpus.spill.get(passage.tokens))

    def vocabulary(self, size: int, language: str) -> Vocabulary:
        """The `size` most frequent words, with the marks and markers that rank among them."""
        end = np.flatnonzero(self.is_word)[size:][:1].tolist() or [len(self.counts)]
        words = self.spelling[: end[0]].to_pylist()
        forms = self.usual_form[: end[0]].to_pylist()
        misspelt = find_misspellings(words, forms, self.counts, language)
        return Vocabulary(words, forms, self.capital_after_name[: end[0]], misspelt)


def strings(array: pa.Array) -> Iterator[str]:
    """A batch at a time: as Python objects, strings take five times the memory."""
    for start in range(0, len(array), _BATCH):
        yield from array[start : start + _BATCH].to_pylist()


def rank_words(corpus: Corpus) -> Words:
    forms = corpus.forms
    is_word = np.fromiter(map(text.is_word, strings(forms)), bool, len(forms))
    folded = map(text.fold, strings(forms))
    encoded = pa.array(folded, pa.string(), size=len(forms)).dictionary_encode()
    word_of_form, spelling = encoded.indices.to_numpy(), encoded.dictionary
    counts = tally(word_of_form, len(spelling), corpus.counts.sum(axis=1))

    alphabetical_rank = pc.rank(spelling).to_numpy()
    priority = -counts
    reserved = len(text.RESERVED)
    priority[:reserved] = np.arange(reserved) - counts.max() - reserved
    ranking = np.lexsort((alphabetical_rank, priority))
    # Words met only in dropped lines must leave no trace.
    ranking = ranking[priority[ranking] < 0]
    id_of_word = np.zeros(len(spelling), np.int32)
    id_of_word[ranking] = np.arange(len(ranking))

    plain, opening, after_name = (corpus.counts[:, n] for n in (PLAIN, OPENING, AFTER_NAME))
    # Each position speaks mostly for itself, and a little for the other.
    usual = _best_forms(forms, word_of_form, 10 * plain + after_name, opening)[ranking]
    in_name = _best_forms(forms, word_of_form, plain + 10 * after_name, opening)[ranking]
    spelling = spelling.take(ranking)
    capitalised = pc.utf8_capitalize(spelling)
    usual_form = forms.take(usual)
    only_opens = plain[usual] + after_name[usual] == 0
    capital_in_name = pc.equal(forms.take(in_name), capitalised).to_numpy(zero_copy_only=False)
    return Words(
        replace(corpus, forms=None, counts=np.zeros((0, 3), np.int64)),
        spelling,
        pc.if_else(pc.and_(only_opens, pc.equal(usual_form, capitalised)), spelling, usual_form),
        capital_in_name & ~only_opens,
        counts[ranking],
        alphabetical_rank[ranking],
        is_word[usual],
        id_of_word[word_of_form],
    )


def _best_forms(forms: pa.Array, word_of_form: Ints, votes: Ints, casting_votes: Ints) -> Ints:
    """Each word's form with the most votes. What is still tied goes to lower case."""
    table = pa.table(
        {"word": word_of_form, "votes": votes, "casting": casting_votes, "form": forms}
    )
    keys = [(name, "ascending" if name == "word" else "descending") for name in table.column_names]
    order: Ints = pc.sort_indices(table, keys).to_numpy().astype(np.int64)
    return order[np.diff(word_of_form[order], prepend=-1) > 0]
