"""The ways to score words, best first."""

NEURAL, KNESER_NEY, BACKOFF = METHODS = ("neural", "kneser-ney", "backoff")
