"""Which installed fonts have the characters of a label."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager, rcParams
from matplotlib.ft2font import FT2Font


class Lettering(NamedTuple):
    """The font families that draw some labels, and the characters that none of them has."""

    families: list[str]
    missing: list[str]

    def spell(self, text: str) -> str:
        """The text with each missing character as its code, since empty boxes all look alike."""
        return text.translate({ord(c): ascii(c)[1:-1] for c in self.missing})


def lettering(labels: Iterable[str]) -> Lettering:
    """Matplotlib's current fonts, followed by the installed fonts that the labels also need."""
    families = list(rcParams["font.family"])
    missing = sorted({c for label in labels for c in label if not " " <= c <= "~"} - {"\n"})
    unprintable = [c for c in missing if not c.isprintable()]
    missing = [c for c in missing if c.isprintable()]
    for family in [*families, *_installed()]:
        if not missing:
            break
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        lacking = [c for c in missing if ord(c) not in _characters(path)]
        if lacking != missing and family not in families:
            families.append(family)
        missing = lacking
    return Lettering(families, missing + unprintable)


def _installed() -> list[str]:
    """The upright families. TeX's fonts and Last Resort map characters to the wrong shapes."""
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not font.name.replace(" ", "").lstrip(".").startswith(("cm", "LastResort"))
    }
    return sorted(names, key=lambda name: ("Sans" not in name, name))


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except (OSError, RuntimeError):  # the font was removed, or FreeType cannot read it
        return frozenset()
