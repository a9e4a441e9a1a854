"""Which words of a corpus are common misspellings, and so are never offered."""

from importlib.resources import files

import numpy as np

from predictor.arrays import Ints, Mask

# "dont" is a slip because "don't" dwarfs it; "ill" and "shell" hold their own beside "I'll".
_APOSTROPHE_RATIO = 8
_LEAST_EVIDENCE = 100


def find_misspellings(words: list[str], forms: list[str], counts: Ints, language: str) -> Mask:
    """The rules are English ones, so nothing is marked in other languages."""
    misspelt = np.zeros(len(words), bool)
    if language != "en":
        return misspelt
    ids = {word: number for number, word in enumerate(words)}

    def may_be_slip(wrong: int, right: int) -> bool:
        """A name or acronym is no misspelling of an ordinary word, however alike they look."""
        return forms[wrong] == words[wrong] or (
            forms[right] != words[right] and not forms[wrong].isupper()
        )

    listed = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8")
    for entry in listed.splitlines():
        slip, _, corrections = entry.partition("->")
        if wrong := ids.get(slip):
            rights = filter(
                None, (ids.get(word.strip()) for word in corrections.lower().split(","))
            )
            misspelt[wrong] = any(
                counts[right] > counts[wrong] and may_be_slip(wrong, right) for right in rights
            )
    for word, right in ids.items():
        if "'" in word and (wrong := ids.get(word.replace("'", ""))):
            dwarfed = counts[right] > max(_LEAST_EVIDENCE, _APOSTROPHE_RATIO * counts[wrong])
            misspelt[wrong] |= dwarfed and may_be_slip(wrong, right)
    return misspelt
