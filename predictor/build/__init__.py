"""Text to tables: read, rank words, count, smooth, prune. A module a stage."""

from predictor.build.options import Options
from predictor.build.pipeline import DEFAULT_MEMORY_MB, build

__all__ = ["DEFAULT_MEMORY_MB", "Options", "build"]
