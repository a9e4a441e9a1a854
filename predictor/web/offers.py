"""An offer: the ranked words for a caret, and how to put one of them into the text."""

import re

from predictor import text
from predictor.engine.methods import KNESER_NEY, NEURAL
from predictor.web import limits, scheduling
from predictor.web.requests import Request

# What a word follows with no space: a space, a hyphen or slash, an opening bracket or quote.
TIGHT = re.compile(r"""(?:^|[\s\-–—/(\[{„‚¿¡#@])["'“‘«»]*\Z""")


def gap_before_word(before: str) -> str:
    """The space, if any, that a new word needs after `before`."""
    return "" if TIGHT.search(before[-20:]) else " "


async def make_offer(
    request: Request, before: str, count: int, wanted: str | None, seconds: float
) -> dict[str, object]:
    """Accepting a word replaces `typed` and `rest`, on each side of the caret, with `gap` + word.

    The tables answer in place of a neural model that is absent or takes over `seconds`.
    """
    after = request.text("after", limits.TEXT_CHARS)
    visitor, layer = request.visitor, request.models.neural
    user = visitor.user
    visitor.note_keystroke()
    user.allow_profanity = request.flag("profanity")
    layer.equip(user)
    method = wanted if wanted in user.methods else user.methods[0]
    if method == NEURAL and not await scheduling.read_in_time(layer, visitor, before, seconds):
        method = KNESER_NEY
    typed, rest = text.word_at(before, after)
    return {
        "suggestions": [each._asdict() for each in user.suggest(before, count, method)],
        "method": method,
        "typed": typed,
        # At a word's start the offer is a word to put in front of it, so that word stays.
        "rest": rest if typed else "",
        "gap": "" if typed else gap_before_word(before),
    }
