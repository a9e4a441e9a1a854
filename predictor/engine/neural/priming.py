"""What the network reads before the user's text. It was trained on web pages, not on chat."""

import re

PROMPT = """\
Thanks for the follow! Hope you're having a great day :)
lol I can't believe it's only Tuesday... so ready for the weekend
Just got home from the game, what a night! Miss you guys already
haha yeah me too. let me know when you're in town and we'll get a drink
Happy birthday to my best friend! Love you girl
Who else is watching this right now? #excited
why do I always get hungry when I'm trying to sleep smh
Looking forward to seeing everyone tonight at 7. Come say hi!"""
"""Made-up posts."""

CHAT, PROSE = "\n", "<|endoftext|>"
"""The token between prompt and text: one more post follows, or a new document."""

_LONGEST_CHAT = 160
_CHATTY = re.compile(r"^[a-z]|[!?#@]|:\)|\.\.|(?i:\b(?:i|im|me|my|you|your|u|lol|thanks|haha)\b)")


def opening_for(before: str) -> str:
    """As a text grows this changes twice at most, and each change costs rereading a few words."""
    return CHAT if len(before) < _LONGEST_CHAT and _CHATTY.search(before) else PROSE
