import itertools

import pytest

from predictor import Predictor
from predictor.build import Options, build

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

    def model_of(text, **options):
        folder = tmp_path / f"built{next(numbers)}"
        folder.mkdir()
        (folder / "text.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        build([folder / "text.txt"], folder / "model", Options(**options))
        return folder / "model"

    return model_of


@pytest.fixture(scope="session")
def english_tables():
    return Predictor.load("en")


@pytest.fixture
def english(english_tables):
    return english_tables.new_user()
