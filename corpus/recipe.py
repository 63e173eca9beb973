"""How text becomes tokens. A corpus keeps its recipe, so that a later query is treated the same way."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from importlib.resources import files
from numbers import Integral, Real
from typing import Any

import regex
import Stemmer

Tokenizer = Callable[[str], Iterable[str]]

ENGLISH = frozenset(files("citezoo.corpus").joinpath("stop_words.txt").read_text("utf-8").split())
# Chinese is written without spaces, so each of its characters counts as a word.
WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]{2,}", regex.V1)
INVISIBLE = regex.compile(r"[\u00ad\u200c\u200d\u2060\ufeff]")
LONGEST_WORD = 50
PROBE = "The 2 Naïve-Bayes models weren't running; see e.g. U.S. word2vec_results (3.5%) in 北京大学."


@dataclass(frozen=True)
class Recipe:
    """The steps from a text to its tokens, and the limits on the vocabulary."""

    stop_words: frozenset[str] = field(default=ENGLISH, repr=False)
    stem: bool = False
    """Whether to apply Porter's stemmer."""
    min_documents: int | None = None
    """Keep a word only if so many documents have it. None chooses by the size of the corpus."""
    max_share: float = 1.0
    """Drop a word that stands in more than this share of the documents."""
    max_words: int | None = None
    """Keep at most so many words, those in the most documents."""
    find_citations: bool = True
    """Whether to cut the reference list, and to find and cut "(Collins, 1999)" and "[3]"."""
    keep_references: bool = False
    """Whether the reference list stays in the text. A model can then read the titles of what is cited."""
    as_given: bool = False
    """The corpus came as tokens: a query's text is only split at white space, and its title is not read."""
    tokenizer_probe: tuple[str, ...] | None = field(default=None, repr=False)
    """What the user's own tokenizer made of `PROBE`. Code is never saved, but this recognises it again."""
    tokenizer: Tokenizer | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        for name in ("min_documents", "max_words"):
            limit = getattr(self, name)
            if limit is not None and not (isinstance(limit, Integral) and int(limit) >= 1):
                raise ValueError(f"{name} should be a whole number of 1 or more, not {limit!r}")
        if not (isinstance(self.max_share, Real) and 0 < self.max_share <= 1):
            raise ValueError(f"max_share should be above 0 and at most 1, not {self.max_share!r}")

    @classmethod
    def from_options(cls, **options: Any) -> "Recipe":
        """The recipe that the options of `citezoo.load` ask for."""
        tokenizer = options.get("tokenizer")
        if tokenizer is not None and not callable(tokenizer):
            raise ValueError("tokenizer should be a function from a text to a list of tokens")
        stop_words = options.pop("stop_words", None if tokenizer else "english") or "none"
        if isinstance(stop_words, str):
            if stop_words not in ("english", "none"):
                raise ValueError(f"stop_words should be 'english', 'none' or a list, not {stop_words!r}")
            stop_words = ENGLISH if stop_words == "english" else ()
        probe = tuple(_run(tokenizer, PROBE)) if tokenizer else None
        return cls(frozenset(map(_normalise, stop_words)), tokenizer_probe=probe, **options)

    def attach(self, tokenizer: Tokenizer) -> None:
        """Hand back the user's tokenizer after reopening. One that splits differently is refused."""
        if tuple(_run(tokenizer, PROBE)) != self.tokenizer_probe:
            raise ValueError("this is not the tokenizer that the corpus was built with")
        object.__setattr__(self, "tokenizer", tokenizer)

    @property
    def is_built_in(self) -> bool:
        return not self.as_given and self.tokenizer_probe is None

    def tokenize(self, text: str) -> list[str]:
        """The tokens of a text that holds no citation markers, before the frequency limits."""
        if self.as_given:
            return text.split()
        if self.is_built_in:
            found = WORD.findall(_normalise(text))
            tokens = [w for w in found if w not in self.stop_words and _is_word(w)]
        elif self.tokenizer:
            tokens = [w for w in _run(self.tokenizer, text) if w.casefold() not in self.stop_words]
        else:
            raise ValueError(
                "this corpus was built with your own tokenizer, and code is never saved: "
                "call corpus.attach_tokenizer(tokenizer) before giving it new text"
            )
        # A stemmer must not be shared between threads, and costs next to nothing to make.
        return Stemmer.Stemmer("porter", 0).stemWords(tokens) if self.stem else tokens

    def to_json(self) -> dict[str, Any]:
        plain = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return plain | {"stop_words": sorted(self.stop_words)}

    @classmethod
    def from_json(cls, plain: dict[str, Any]) -> "Recipe":
        probe = plain["tokenizer_probe"]
        restored: dict[str, Any] = {
            "stop_words": frozenset(plain["stop_words"]),
            "tokenizer_probe": None if probe is None else tuple(probe),
        }
        return cls(**plain | restored)


AS_GIVEN = Recipe(stop_words=frozenset(), min_documents=1, find_citations=False, as_given=True)


def _normalise(text: str) -> str:
    return text.lower() if text.isascii() else INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).lower()


def _is_word(token: str) -> bool:
    return len(token) <= LONGEST_WORD and not token.isdigit()


def _run(tokenizer: Tokenizer, text: str) -> list[str]:
    result = tokenizer(text)
    if isinstance(result, Iterable) and not isinstance(result, str):
        tokens = list(result)
        if all(isinstance(token, str) for token in tokens):
            return tokens
    raise ValueError(f"the tokenizer should return a list of strings, but gave {str(result)[:60]!r}")
