"""The decoder that writes the fixed point of a substitution, and the search for one."""

import string
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyident import _core
from pyident.kolmogorov.alphabets import Alphabet, Text
from pyident.kolmogorov.decoder import Coded, Decoder, listing, read_symbols, spell
from pyident.programs.bits import Tape, gamma, malformed
from pyident.support import limits
from pyident.support.arrays import Codes

_STATES = len(string.ascii_uppercase)
_LONGEST, _TRIED, _SHOWN, _BASES, _SIGN = 9, 600, 200, (2, 3, 4, 5), 32


@dataclass(frozen=True)
class Substitution(Decoder):
    """A morphic sequence: each state has an image and a symbol. The image of 0 is 0 and more."""

    opcode, name = "1011", "substitution"
    images: tuple[tuple[int, ...], ...]
    symbols: tuple[int, ...]

    def _write(self, n: int) -> Codes:
        return _core.recode(_core.fixed_point(self.images, n), np.array(self.symbols, np.int32))

    def encode(self, text: Text, prefixes: bool) -> Coded:
        states = len(self.images)
        bodies = self.images[0][1:], *self.images[1:]
        images = "".join(gamma(len(body) - 1) + spell(body, states) for body in bodies)
        payload = gamma(states - 1) + images + spell(self.symbols, text.size)
        wrong = np.append(self._write(len(text)) != text.codes, True)
        return Coded(payload, int(wrong.argmax()), len(payload))

    @classmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes:
        if (states := tape.gamma() + 1) > _STATES:
            raise malformed(f"a substitution has at most {_STATES} states")
        bodies = []
        for _ in range(states):
            limits.require(length := tape.gamma() + 1, limits.PROGRAM_BITS, "symbols in an image")
            bodies.append(tuple(read_symbols(tape, length, states).tolist()))
        symbols = tuple(read_symbols(tape, states, size).tolist())
        return cls(((0, *bodies[0]), *bodies[1:]), symbols)._write(n)

    def describe(self, alphabet: Alphabet) -> str:
        names = string.ascii_uppercase
        images = ("".join(names[state] for state in image) for image in self.images)
        rules = ", ".join(f"{name} -> {image}" for name, image in zip(names, images, strict=False))
        read = f"{' '.join(names[: len(self.images)])} as {listing(self.symbols, alphabet)}"
        return f"the fixed point of {rules}, with {read}"


def find_substitutions(text: Text) -> Iterator[Substitution]:
    if len(text) >= 16:
        yield from _on_symbols(text.codes[:_SHOWN].tolist())
        yield from filter(None, (_of_one_length(text.codes, base) for base in _BASES))


def _on_symbols(x: list[int]) -> Iterator[Substitution]:
    """Substitutions for x whose states are its symbols. The images' lengths determine them."""
    waiting: list[tuple[dict[int, list[int]], int, int]] = [({}, 0, 0)]
    for _ in range(_TRIED):
        if not waiting:
            return
        images, read, written = waiting.pop()
        while written < len(x) and (image := images.get(x[read])):
            if x[written : written + len(image)] != image[: len(x) - written]:
                break
            read, written = read + 1, written + len(image)
        if written >= len(x):
            states = {symbol: state for state, symbol in enumerate(dict.fromkeys(x))}
            if images.keys() == states.keys() and len(states) <= _STATES:
                rules = tuple(tuple(map(states.__getitem__, images[symbol])) for symbol in states)
                yield Substitution(rules, tuple(states))
        elif x[read] not in images:
            for length in range(_LONGEST, read == 0, -1):
                waiting.append(({**images, x[read]: x[written : written + length]}, read, written))


def _of_one_length(x: Codes, base: int) -> Substitution | None:
    """A substitution with images of length ``base``, if x looks like an automatic sequence.

    A position's state is known by what the positions below it hold.
    """
    spans = [base**k for k in range(8) if base**k <= min(_SIGN, len(x) // 32)]
    states: dict[bytes, int] = {}
    places: list[int] = []

    def state_at(place: int) -> int:
        sign = b"".join(x[place * span : (place + 1) * span].tobytes() for span in spans)
        if states.setdefault(sign, len(places)) == len(places):
            places.append(place)
        return states[sign]

    images = []
    state_at(0)
    for place in places:
        if not spans or len(places) > _STATES or (place + 1) * base * spans[-1] > len(x):
            return None
        images.append(tuple(state_at(place * base + digit) for digit in range(base)))
    return Substitution(tuple(images), tuple(x[places].tolist()))
