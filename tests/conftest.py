import itertools
import random
from collections import Counter

import pytest
from hypothesis import settings

from predictor import Predictor, text
from predictor.build import Options, build

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TINY_TEXT = """\
Thanks for the follow. Thanks for the help, and thanks for the follow!
I can't wait to see you. I can't wait to see London.
We flew to London and saw the garden. The garden was green.
The cat sat on the table. The dog sat on the mat.
It rained. It was a good day for a walk with the dog.
"""


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    (folder / "tiny.txt").write_text(TINY_TEXT, "utf-8")
    build([folder / "tiny.txt"], folder / "model")
    return folder / "model"


@pytest.fixture
def model_of(tmp_path):
    """Build a model from a string, and give its folder."""
    numbers = itertools.count()

    def model_of(written, **options):
        folder = tmp_path / f"built{next(numbers)}"
        folder.mkdir()
        (folder / "text.txt").write_bytes(
            written if isinstance(written, bytes) else written.encode()
        )
        build([folder / "text.txt"], folder / "model", Options(**options))
        return folder / "model"

    return model_of


@pytest.fixture(scope="session")
def english_tables():
    return Predictor.load("en")


@pytest.fixture
def english(english_tables):
    return english_tables.new_user()


@pytest.fixture(scope="session")
def random_text():
    """Seeded lines with Zipf's word frequencies, some capitals, marks and classes."""
    made_up = ["".join(letters) for letters in itertools.product("bkmz", "aoé", "lrt", "aiu", "ns")]
    chunks = ["the", "of", "end.", "I", "can’t", "so,", "42", "The", "shit", "@you", *made_up]
    weights = [1 / rank for rank in range(1, len(chunks) + 1)]

    def random_text(seed, words=8000):
        chance = random.Random(seed)
        lines = (
            chance.choices(chunks, weights, k=chance.randint(0, 20)) for _ in range(words // 10)
        )
        return "".join(" ".join(line) + "\n" for line in lines)

    return random_text


@pytest.fixture(scope="session")
def naive_counts():
    def naive_counts(written, n):
        counts = Counter()
        for line in written.split("\n"):
            tokens = [text.LINE] * n + [text.START] + [text.fold(t) for t in text.line_tokens(line)]
            grams = (tuple(tokens[at : at + n]) for at in range(len(tokens) - n + 1))
            counts.update(gram for gram in grams if text.is_predicted(gram[-1]))
        return counts

    return naive_counts
