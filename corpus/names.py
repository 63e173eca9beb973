"""Compare names and titles across accents, case and punctuation."""

import re
import unicodedata
from functools import lru_cache

UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")


def fold(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.casefold()).translate(UNACCENTED)
    return NOT_ALPHANUMERIC.sub("", text.lower())


@lru_cache(maxsize=1 << 16)
def split_name(author: str) -> tuple[str, str]:
    """The folded surname and first initial of "Och, Franz", "Franz Och" or "Och F.J.".

    The surname is the family name's last word, since "van der" and the like come and go.
    """
    family, comma, given = author.partition(",")
    words = family.split() or [""]
    if not comma and len(words) > 1:
        initials = [word for word in words[1:] if INITIALS.fullmatch(word)]
        if initials and INITIALS.fullmatch(words[-1]):
            given, words = initials[0], words[: -len(initials)]
        else:
            given = words[0]
    return fold(words[-1]), fold(given)[:1]
