"""The one tokeniser, for building and for typing.

Text is split at white space into chunks, and each chunk is tokenised on its own. The builder
relies on that: it tokenises each distinct chunk once, however often it occurs.

A token is a word as written, a punctuation mark, or one of the `RESERVED` markers.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

UNKNOWN, LINE, START = "<unk>", "<p>", "<s>"
NUMBER, URL, EMAIL, HANDLE = CLASSES = ("<number>", "<url>", "<email>", "<handle>")
RESERVED = (UNKNOWN, LINE, START, *CLASSES)
UNKNOWN_ID, LINE_ID, START_ID = range(3)

WINDOW = 2000
"""Characters before the caret that suggestions depend on."""
LONGEST_WORD = 64
_LONGEST_CHUNK = 400

# None of these is also a common word at the end of a sentence, in any supported language.
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|st|jr|sr|vs|etc|approx|dept|inc|corp|ltd|gov|sen|rep|rev|sgt|lt|capt|mt"
    "|ave|blvd|jan|feb|aug|sept|oct|nov|dec|bzw|usw|ggf|evtl|inkl|nr|vgl|esim|jne|ym|klo|ул|др|см"
)
# Matched against a chunk's end, backwards: that is one attempt, where a search would make many.
_ABBREVIATION = re.compile(
    rf"\.(?:(?i:{_ABBREVIATIONS[::-1]})|[A-HJ-Z]|[^\W\d_](?:\.[^\W\d_]{{1,2}})+)(?![\w'])"
)
_CLOSERS = frozenset("”“')]»«*")
_ENDS = frozenset(".!?")

# `\w` leaves out combining marks, without which most words of Indic scripts fall apart.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x1E00)) if unicodedata.category(c)[0] == "M")
_LETTERS = rf"_*+[^\W\d]++(?:[{_MARKS}]+[^\W\d]*+)*"
_WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*")
_PATH = r"(?:\S*[\w/=#-])?"
_TOKEN = re.compile(
    rf"""
      (?=[\w+-]{{1,64}}+[.:@])(?:  # one look rules out all three kinds of address
      (?P<url>(?i:[a-z]{{2,10}}+://|www\.){_PATH})
    | (?P<email>\w[\w.+-]{{0,63}}+@(?:[\w.-]*\w)?)
    | (?P<domain>(?:\w[\w-]{{0,63}}+\.){{1,4}}(?:com|org|net|edu|gov|io|ly|uk|de|fi|ru)\b{_PATH})
      )
    | (?P<handle>@\w+)
    | (?P<face>[:;=]-?(?:[()]+|[DPp]\b)|<3+\b)
    | (?P<number>[^\W\d]*+\d\w*(?:[.,:/-]\d\w*|'s\b)*)
    | (?P<word>{_WORD.pattern})
    | (?P<ellipsis>\.{{2,}}|…+)
    | (?P<stop>[!?][.!?]*)
    | (?P<dash>--+|[–—]+|^-$)
    | (?P<quote>")
    | (?P<symbol>\S)(?P=symbol)*
    """,
    re.VERBOSE,
)
_STANDS_FOR = {
    "url": URL,
    "domain": URL,
    "email": EMAIL,
    "handle": HANDLE,
    "number": NUMBER,
    "face": "☺",
    "ellipsis": "…",
    "dash": "—",
}

_APOSTROPHES = "'’‘ʼ´`"
_CLEAN = str.maketrans(
    dict.fromkeys(map(chr, [*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000)]), " ")
    # Windows-1252 punctuation that was once misread as Latin-1 control characters.
    | dict(zip("\x91\x92\x93\x94\x96\x97", "''“”––", strict=True))
    | dict.fromkeys(_APOSTROPHES, "'")
    # Patterns take these for letters.
    | dict.fromkeys("¹²³¼½¾⅓⅔⅛⅜⅝⅞", "0")
    | dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", "")
)
_WORD_PART = re.compile(rf"[\w{_MARKS}{_APOSTROPHES}]*")
_LINE_END = re.compile(r"\r\n?|\n")


def chunk_tokens(chunk: str) -> list[str]:
    """Tokenise text that holds no white space. `START` follows the end of a sentence."""
    # Most distinct chunks are a word, bare or with one mark after it: spare them the pattern.
    if chunk.isascii() and len(chunk) <= LONGEST_WORD:
        if chunk.isalpha():
            return [chunk]
        if chunk[-1] in ",.!?;)" and (word := chunk[:-1]).isalpha() and word.lower() != "www":
            return _mark_end([word, chunk[-1]], chunk)
    return _match_tokens(chunk)


def _match_tokens(chunk: str) -> list[str]:
    chunk = clean(chunk)
    return _mark_end(list(map(_token, _TOKEN.finditer(chunk))), chunk)


def _mark_end(tokens: list[str], chunk: str) -> list[str]:
    for token in reversed(tokens):
        if token not in _CLOSERS:
            if token in _ENDS and not _ABBREVIATION.match(chunk[:-17:-1]):
                tokens.append(START)
            break
    return tokens


def _token(match: re.Match[str]) -> str:
    kind, written = match.lastgroup, match[0]
    if kind == "word":
        return written if len(written) <= LONGEST_WORD else UNKNOWN
    if kind == "quote":
        return "”" if match.start() and match.string[match.start() - 1] not in "([" else "“"
    return _STANDS_FOR.get(kind or "", written[0])


def clean(chunk: str) -> str:
    """Compose accents, unify apostrophes, and drop what is invisible."""
    if chunk.isascii() and chunk.isprintable() and "`" not in chunk:
        return chunk
    return unicodedata.normalize("NFC", chunk.translate(_CLEAN))


def line_tokens(line: str) -> list[str]:
    """The tokens of one line, without the `LINE` and `START` that open every line."""
    return [token for chunk in line.split() for token in chunk_tokens(chunk)]


def lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def sentences(text: str, *, finished_only: bool = False) -> Iterator[list[str]]:
    """The tokens of each sentence. One is finished by an end mark and a space, or a line end."""
    *whole_lines, last_line = lines(text)
    if finished_only:
        last_line = last_line.removesuffix(_last_chunk(last_line))
    else:
        whole_lines.append(last_line)
        last_line = ""
    tokens = [token for line in whole_lines for token in (*line_tokens(line), START)]
    sentence: list[str] = []
    for token in tokens + line_tokens(last_line):
        if token != START:
            sentence.append(token)
        elif sentence:
            yield sentence
            sentence = []


def is_word(token: str) -> bool:
    """Whether a token can be offered. Other tokens are only ever context."""
    return len(token) <= LONGEST_WORD and (token.isalpha() or _WORD.fullmatch(token) is not None)


def is_predicted(token: str) -> bool:
    """Whether a token takes the place of a word, and so gets a probability."""
    return is_word(token) or token in CLASSES or token == UNKNOWN


def may_be_name(token: str) -> bool:
    """Whether a token has a capital of the kind that the next word may share: "New York"."""
    return len(token) > 1 and token.isalpha() and token.istitle()


def fold(word: str) -> str:
    """The form in which words are counted and compared."""
    return word.lower()


def printable(message: str) -> str:
    """For the console: file names can hold line ends and terminal escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)


def word_at(before: str, after: str = "") -> tuple[str, str]:
    """The parts of the word on each side of the caret. Quotation marks are no part of it."""
    typed = _leading_word_part(before[: -LONGEST_WORD - 2 : -1])[::-1].lstrip(_APOSTROPHES)
    rest = _leading_word_part(after).rstrip(_APOSTROPHES)
    return typed, "" if not typed and rest[:1] in _APOSTROPHES else rest


def _leading_word_part(text: str) -> str:
    match = _WORD_PART.match(text)
    return match[0] if match else ""


def _last_chunk(text: str) -> str:
    return text.rsplit(None, 1)[-1] if text and not text[-1].isspace() else ""


class Caret(NamedTuple):
    before: str
    """The text before the word in progress, as cut by `last_words`."""
    typed: str
    """The word in progress, as typed. Empty between words."""


def read_caret(text: str) -> Caret | None:
    """Split the text before the caret, or give None inside a number, URL, address or handle."""
    text = text[-WINDOW:]
    if not (chunk := _last_chunk(text[-_LONGEST_CHUNK:])):
        return Caret(last_words(text), "")
    typed, _ = word_at(chunk)
    if chunk != typed or not typed.isalpha():
        matches = list(_TOKEN.finditer(clean(chunk).rstrip("'")))
        if chunk.endswith("@") or any(_is_open_class(match) for match in matches[-2:]):
            return None
    return Caret(last_words(text[: len(text) - len(typed)]), typed)


def last_words(text: str) -> str:
    """The end of a text, cut between words. It leaves room in `WINDOW` for a word in progress."""
    room = WINDOW - LONGEST_WORD - 2
    if len(text) <= room:
        return text
    end = text[-room - 1 :]
    return end if end[0].isspace() else end[len(end.split(None, 1)[0]) :]


def _is_open_class(match: re.Match[str]) -> bool:
    """Whether the caret is still inside this token: addresses run on past a dot, numbers do not."""
    kind = _STANDS_FOR.get(match.lastgroup or "")
    if kind in (URL, EMAIL):
        return match.string[match.end() :] in ("", ".", "?", "&", "%", "-", ":")
    return kind in CLASSES and match.end() == len(match.string)


def content_hash(line: str, salt: str) -> float:
    """A number in [0, 1) that is the same for lines that differ only in case or spacing."""
    content = f"{salt} {' '.join(fold(line).split())}".encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=6).digest()) / 2**48


def is_held_out(line: str, share: float, seed: int) -> bool:
    """Split by content, so that copies of a line all fall on the same side."""
    return content_hash(line, f"holdout {seed}") < share
