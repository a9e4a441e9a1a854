"""Stage 2: fold forms into words, rank them, and choose the vocabulary."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from predictor import text
from predictor.build.corpus import Corpus, Passage
from predictor.build.grouping import tally
from predictor.build.spelling import find_misspellings
from predictor.tables import Ints, Vocabulary


@dataclass(frozen=True)
class Words:
    """Every distinct token of the corpus in lower case: markers first, then by falling count.

    The vocabulary is the head of this list, so its words have the same ids here.
    """

    corpus: Corpus
    spelling: pa.Array
    usual_form: pa.Array
    counts: Ints
    alphabetical_rank: Ints
    is_word: NDArray[np.bool_]
    id_of_form: Ints

    def ids(self, passage: Passage) -> Ints:
        return self.id_of_form.take(self.corpus.spill.get(passage.tokens))

    def vocabulary(self, size: int, language: str) -> Vocabulary:
        """The `size` most frequent words, with the marks and markers that rank among them."""
        end = np.flatnonzero(self.is_word)[size:][:1].tolist() or [len(self.counts)]
        words = self.spelling[: end[0]].to_pylist()
        forms = self.usual_form[: end[0]].to_pylist()
        return Vocabulary(words, forms, find_misspellings(words, forms, self.counts, language))


def rank_words(corpus: Corpus) -> Words:
    forms = pa.array(corpus.forms, pa.string())
    is_word = np.fromiter(map(text.is_word, corpus.forms), bool, len(forms))
    encoded = pa.array(
        map(text.fold, corpus.forms), pa.string(), size=len(forms)
    ).dictionary_encode()
    corpus.forms.clear()
    word_of_form, spelling = encoded.indices.to_numpy(), encoded.dictionary
    counts = tally(word_of_form, len(spelling), corpus.counts)

    alphabetical_rank = pc.rank(spelling).to_numpy()
    priority = -counts
    reserved = len(text.RESERVED)
    priority[:reserved] = np.arange(reserved) - counts.max() - reserved
    ranking = np.lexsort((alphabetical_rank, priority))
    # Words met only in dropped lines must leave no trace.
    ranking = ranking[priority[ranking] < 0]
    id_of_word = np.zeros(len(spelling), np.int32)
    id_of_word[ranking] = np.arange(len(ranking))

    usual = _usual_forms(forms, word_of_form, corpus)[ranking]
    spelling = spelling.take(ranking)
    usual_form = forms.take(usual)
    only_opens = corpus.counts[usual] == corpus.opening_counts[usual]
    merely_capitalised = pc.equal(usual_form, pc.utf8_capitalize(spelling))
    return Words(
        corpus,
        spelling,
        pc.if_else(pc.and_(only_opens, merely_capitalised), spelling, usual_form),
        counts[ranking],
        alphabetical_rank[ranking],
        is_word[usual],
        id_of_word[word_of_form],
    )


def _usual_forms(forms: pa.Array, word_of_form: Ints, corpus: Corpus) -> Ints:
    """Each word's most frequent form in mid-sentence. Ties go to lower case."""
    table = pa.table(
        {
            "word": word_of_form,
            "inside": corpus.counts - corpus.opening_counts,
            "anywhere": corpus.counts,
            "form": forms,
        }
    )
    keys = [(name, "ascending" if name == "word" else "descending") for name in table.column_names]
    order: Ints = pc.sort_indices(table, keys).to_numpy().astype(np.int64)
    return order[np.diff(word_of_form[order], prepend=-1) > 0]
