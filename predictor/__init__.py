"""Nextword: predict the next word as you type. docs/python.md is the guide."""

from predictor.engine.predictor import Predictor
from predictor.engine.suggestions import Suggestion
from predictor.errors import NextwordError
from predictor.frequencies import frequency_table

__all__ = ["NextwordError", "Predictor", "Suggestion", "frequency_table"]
