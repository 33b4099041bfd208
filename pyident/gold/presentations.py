"""The two ways to present a language: a text and an informant."""

import itertools
import random
from collections.abc import Iterable, Iterator

from automata.fa.dfa import DFA

from pyident.gold.languages import Language, as_language, as_letters, holds, words
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole

MANNERS = 3  # so many consecutive seeds give every manner of disorder
_FIRST_BLOCK, _STALL = 8, 30


def text(language: Language, n: int | None = None, *, seed: int | None = None) -> Iterator[str]:
    """A text: a stream in which every word of the language comes, and no other word.

    It is endless unless ``n`` is given. Without a seed, the words come by length and then
    alphabetically, and a finite language starts again. With one, they come in ever larger blocks.
    By the seed's remainder on division by 3, each block is shuffled among repeats of earlier words;
    or comes backwards with no repeats; or is shuffled, and stalls on its first word.

    >>> list(text({"a", "ab"}, 5))
    ['a', 'ab', 'a', 'ab', 'a']
    """
    dfa = as_language(language)
    if dfa.isempty():
        raise InputError("the empty language has no text")
    return _presented(words(dfa), n, seed)


def informant(
    language: Language,
    n: int | None = None,
    *,
    seed: int | None = None,
    alphabet: Iterable[str] | None = None,
) -> Iterator[tuple[str, bool]]:
    """An informant: every word over an alphabet, with whether it is in the language.

    The words come as in a ``text`` of them all. The alphabet is the language's own letters, and
    any more that ``alphabet`` has.

    >>> list(informant({"a"}, 3))
    [('', False), ('a', True), ('aa', False)]
    """
    dfa = as_language(language)
    letters = {*dfa.input_symbols, *(() if alphabet is None else as_letters(alphabet))}
    everything = text(DFA.universal_language(letters), n, seed=seed)
    return ((word, holds(dfa, word)) for word in everything)


def _presented(listed: Iterator[str], n: int | None, seed: int | None) -> Iterator[str]:
    if seed is None:
        stream: Iterator[str] = itertools.cycle(listed)
    else:
        stream = _disordered(listed, as_whole(seed, "a seed", 0, 2**128))
    return stream if n is None else itertools.islice(stream, as_whole(n, "n", 0, 10**15))


def _disordered(listed: Iterator[str], seed: int) -> Iterator[str]:
    chance, manner, seen = random.Random(seed), seed % MANNERS, list[str]()
    while block := list(itertools.islice(listed, max(_FIRST_BLOCK, len(seen) // 2))):
        stall = 0 if manner != 2 else len(block) // 2 if seen else _STALL
        seen += block
        if manner == 0:
            block += chance.choices(seen, k=len(block))
        block = block[::-1] if manner == 1 else chance.sample(block, len(block))
        yield from block[:1] * stall + block
    # A finite language has been told. A text need not tell any word of it again, but one.
    again = seen if manner == 0 else [chance.choice(seen)]
    while True:
        yield chance.choice(again)
