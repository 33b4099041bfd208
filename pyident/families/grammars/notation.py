"""Grammars as people write them: NLTK's text, or plain Python values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pyident.base.slips import warn_of_slip
from pyident.data.outcomes import Outcome, as_outcome, in_order
from pyident.families.grammars.rules import Rule, Rules, by_left, normalised, reached, renamed
from pyident.support import limits, rationals
from pyident.support.errors import InputError, naming
from pyident.support.words import quote

_NAME = r"[\w/][\w/^<>-]*"
_HEAD = re.compile(rf"({_NAME})\s*->")
_PIECE = re.compile(
    rf"""\s*(?:(?P<name>{_NAME})|(?P<token>"[^"]*"|'[^']*')|\[(?P<weight>[^][]*)\]|(?P<bar>\|))"""
)
_SLACK = Fraction(1, 100)  # NLTK's, on the sum of a nonterminal's probabilities
_ROUNDED = 15  # decimal places; so many come from a float, or from ``write``


class Token(NamedTuple):
    value: Outcome


class Written(NamedTuple):
    """A rule with names for its nonterminals."""

    left: str
    right: tuple[str | Token, ...]
    weight: Fraction | None


class Named(NamedTuple):
    """Rules, with what their numbers stand for."""

    names: tuple[str, ...]
    tokens: tuple[Outcome, ...]
    rules: Rules


def read(given: Any) -> list[Written]:
    """The rules of a text or a mapping, the start's first. Either all have weights, or none."""
    if not isinstance(given, str | Mapping):
        raise InputError(f"a grammar is NLTK's text or a mapping of rules, not {quote(given)}")
    written = _from_text(given) if isinstance(given, str) else list(_from_mapping(given))
    if not written:
        raise InputError("the grammar has no rules")
    bare = [rule.left for rule in written if rule.weight is None]
    if 0 < len(bare) < len(written):
        raise InputError(f"a rule of {bare[0]} has no probability, and other rules have one")
    if isinstance(given, str) and not bare:
        require_sums(written, _SLACK)
    return written


def require_sums(written: Sequence[Written], slack: Fraction) -> None:
    sums = rationals.added_up((left, weight or 0) for left, _, weight in written)
    for left, total in sums.items():
        if abs(total - 1) > slack:
            shown = f"{float(min(total, Fraction(10**99))):.6g}"
            raise InputError(f"the probabilities of {left} sum to {shown}, not to 1")


def as_name(name: Any) -> str:
    if not isinstance(name, str) or not re.fullmatch(_NAME, name):
        raise InputError(f"{quote(name)} cannot name a nonterminal: use letters, digits and _")
    return name


def as_weight(given: Any, left: str) -> Fraction:
    return rationals.as_weight(given, f"a rule of {left}")


def _from_mapping(given: Mapping[Any, Any]) -> Iterator[Written]:
    for left, row in given.items():
        if not isinstance(row, Mapping | list | tuple) or not row:
            raise InputError(f"{quote(left)} needs right sides with weights, not {quote(row)}")
        for right in row:
            if not isinstance(right, str | tuple | list):
                raise InputError(f"a right side is text or a tuple of symbols, not {quote(right)}")
            symbols = map(as_outcome, right.split() if isinstance(right, str) else right)
            yield Written(
                as_name(left),
                tuple(x if isinstance(x, str) and x in given else Token(x) for x in symbols),
                as_weight(row[right], left) if isinstance(row, Mapping) else None,
            )
        if isinstance(row, Mapping):
            warn_of_slip(row.values(), f"the probabilities of {left}")


def _from_text(text: str) -> list[Written]:
    written, start, begun = list[Written](), "", ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        line, begun = begun + line.strip(), ""
        with naming(f"line {number} of the grammar"):
            if line.endswith("\\") and not line.startswith("#"):
                begun = line[:-1] + " "
            elif directive := re.fullmatch(rf"%\s*start\s+({_NAME})", line):
                start = directive[1]
            elif line and not line.startswith("#"):
                written += _from_line(line)
    if start and all(rule.left != start for rule in written):
        raise InputError(f"the start {start} has no rules")
    return sorted(written, key=lambda rule: rule.left != start)


def _from_line(line: str) -> Iterator[Written]:
    if not (head := _HEAD.match(line)):
        raise InputError(f"expected a rule such as S -> 'a' S [0.5], not {quote(line)}")
    right, weight, at, line = list[str | Token](), None, head.end(), line + "|"
    while at < len(line):
        if not (piece := _PIECE.match(line, at)):
            raise InputError(f"cannot read {quote(line[at:-1].strip())}: a token needs quotes")
        at = piece.end()
        if piece["bar"]:
            yield Written(head[1], tuple(right), weight)
            right, weight = [], None
        elif piece["weight"] is not None:
            weight = _unrounded(piece["weight"], head[1])
        elif symbol := piece["name"] or piece["token"][1:-1]:
            right.append(symbol if piece["name"] else Token(symbol))


def _unrounded(text: str, left: str) -> Fraction:
    """The weight that a text gives. A long decimal is the simple fraction it rounds, if any."""
    weight, places = as_weight(text, left), len(text.strip().partition(".")[2])
    if places < _ROUNDED:
        return weight
    simple = weight.limit_denominator(10 ** (places // 2 - 2))
    return simple if abs(simple - weight) * 10 ** (places - 1) < 1 else weight


def _decimal(p: Fraction) -> str:
    """p with enough places for ``_unrounded``. NLTK reads neither fractions nor exponents."""
    exact = 10 ** (_ROUNDED - 1) % p.denominator == 0
    places = _ROUNDED - 1 if exact else max(2 * len(str(p.denominator)) + 4, _ROUNDED + 1)
    whole, part = divmod(round(p * 10**places), 10**places)
    return f"{whole}.{(f'{part:0{places}}'.rstrip('0') or '0') if exact else f'{part:0{places}}'}"


def numbered(written: Sequence[Written]) -> Named:
    """The rules over numbered symbols, with weights normalised. Missing weights are equal."""
    names = tuple(dict.fromkeys(rule.left for rule in written))
    limits.require(len(names), limits.NONTERMINALS, "nonterminals")
    size = sum(1 + len(rule.right) for rule in written)
    limits.require(size, limits.GRAMMAR_SYMBOLS, "symbols in a grammar")
    tokens = in_order({x.value for rule in written for x in rule.right if isinstance(x, Token)})
    codes: dict[str | Token, int] = {Token(token): code for code, token in enumerate(tokens)}
    codes |= {name: ~k for k, name in enumerate(names)}
    weights: dict[tuple[int, tuple[int, ...]], Fraction] = {}
    for left, right, weight in written:
        if missing := [symbol for symbol in right if symbol not in codes]:
            raise InputError(f"the nonterminal {missing[0]} has no rules: a token needs quotes")
        form = ~codes[left], tuple(map(codes.__getitem__, right))
        weights[form] = weights.get(form, 0) + (Fraction(1) if weight is None else weight)
    weighted = {left for (left, _), weight in weights.items() if weight}
    if idle := [name for k, name in enumerate(names) if k not in weighted]:
        raise InputError(f"no rule of {idle[0]} has a positive weight")
    return Named(names, tokens, normalised([Rule(*form, w) for form, w in weights.items()]))


def trimmed(named: Named) -> Named:
    """The grammar without the nonterminals and tokens that the start does not reach."""
    kept = {~k: ~i for i, k in enumerate(sorted(reached(named.rules)))}
    used = sorted({s for left, right, _ in named.rules if ~left in kept for s in right if s >= 0})
    rules = renamed(named.rules, kept | {code: i for i, code in enumerate(used)})
    return Named(
        tuple(named.names[~symbol] for symbol in kept),
        tuple(named.tokens[code] for code in used),
        tuple(sorted(rules, key=lambda rule: rule.left)),
    )


def spelled(named: Named) -> list[Written]:
    names, tokens, rules = named
    return [
        Written(names[left], tuple(names[~s] if s < 0 else Token(tokens[s]) for s in right), p)
        for left, right, p in rules
    ]


def write(named: Named) -> str:
    def symbol(code: int) -> str:
        if code < 0:
            return named.names[~code]
        text = str(named.tokens[code])
        if not text or "\n" in text or ("'" in text and '"' in text):
            raise InputError(f"NLTK's notation cannot hold the token {quote(text)}")
        return f'"{text}"' if "'" in text else f"'{text}'"

    def side(rule: Rule) -> str:
        return " ".join([*map(symbol, rule.right), f"[{_decimal(rule.probability)}]"])

    rows = zip(named.names, by_left(named.rules), strict=True)
    return "\n".join(f"{name} -> {' | '.join(map(side, row))}" for name, row in rows)
