"""What the pages call things."""

from predictor.engine.methods import BACKOFF, KNESER_NEY, NEURAL

METHOD_LABELS = {NEURAL: "Neural", KNESER_NEY: "Kneser-Ney", BACKOFF: "Classic backoff"}
LAYER_LABELS = {"tables": "Tables", "personal": "Your words", "neural": "Neural"}
LANGUAGE_LABELS = {"de": "German", "en": "English", "fi": "Finnish", "ru": "Russian"}
