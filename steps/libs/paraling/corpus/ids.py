"""Kaldi ids: without whitespace, never colliding, and sorting as their speakers do."""

import re
from collections.abc import Sequence

from paraling.corpus.listing import Row

_LONGEST = 100


def assign(rows: Sequence[Row], digests: Sequence[str]) -> tuple[list[str], list[str]]:
    """The utterance id and the speaker id of each row, whatever the order of the rows.

    An id is ``SPEAKER-STEM``, with any channel and times in milliseconds. A clip without a speaker
    is its own. Ids from a Kaldi data directory stay, if they already keep these rules.
    """
    keys = [row.key for row in rows]
    speakers = [row.speaker or row.key for row in rows]
    if _usable(keys) and _usable(set(speakers)) and sort_alike(keys, speakers):
        return keys, speakers

    stems = [_word(row.stem) + _part(row) for row in rows]
    # Ties go by the audio, since a path may hold the name of a class.
    order = sorted(range(len(rows)), key=lambda i: (stems[i], digests[i], rows[i].name))
    owners = {name: _word(name) for name in sorted({row.speaker for row in rows} - {""})}
    unowned = [i for i in order if not rows[i].speaker]
    words = _distinct([*owners.values(), *(stems[i] for i in unowned)])
    if _nested(set(words[: len(owners)]), words):
        words = _distinct([word.replace("-", "_") for word in words])
    owners = dict(zip(owners, words, strict=False))
    own = dict(zip(unowned, words[len(owners) :], strict=True))

    speakers = [own.get(i) or owners[row.speaker] for i, row in enumerate(rows)]
    wanted = [own.get(i) or f"{speakers[i]}-{stems[i]}" for i in order]
    unique = dict(zip(order, _distinct(wanted), strict=True))
    return [unique[i] for i in range(len(rows))], speakers


def sort_alike(keys: Sequence[str], speakers: Sequence[str]) -> bool:
    """Whether sorting by utterance also sorts by speaker, as Kaldi's scripts demand."""
    in_order = [speaker for _, speaker in sorted(zip(keys, speakers, strict=True))]
    return in_order == sorted(in_order)


def _usable(keys: Sequence[str] | set[str]) -> bool:
    return len(set(keys)) == len(keys) and all(k.isprintable() and k.split() == [k] for k in keys)


def _word(text: str) -> str:
    # No character that is kept sorts before the hyphen.
    return re.sub(r"^-|[^\w.-]", "_", text)[:_LONGEST] or "_"


def _part(row: Row) -> str:
    if row.key:
        return ""
    channel = "" if row.source.channel is None else f"-ch{row.source.channel}"
    if not row.source.is_segment:
        return channel
    end = "end" if row.source.end is None else f"{round(row.source.end * 1000):08d}"
    return f"{channel}-{round(row.source.start * 1000):08d}-{end}"


def _nested(speakers: set[str], words: list[str]) -> bool:
    """Whether a speaker such as 'a' would have its ids on both sides of those of 'a-b'."""
    prefixes = (word[:i] for word in words for i, char in enumerate(word) if char == "-")
    return not speakers.isdisjoint(prefixes)


def _distinct(words: list[str]) -> list[str]:
    """Number the repeats of a word, without taking another word's name."""
    taken, counts, result = set(words), dict.fromkeys(words, 0), []
    for word in words:
        counts[word] += 1
        while counts[word] > 1 and f"{word}_{counts[word]}" in taken:
            counts[word] += 1
        result.append(word if counts[word] == 1 else f"{word}_{counts[word]}")
        taken.add(result[-1])
    return result
