"""Reads a goal's text: every way to write one kind of thing gives the same name."""

import re
from functools import lru_cache

from crossnav.errors import CrossNavError

_ARTICLES = {"a", "an", "the", "any", "some", "my", "our"}
_PLURALS = {"mice": "mouse", "people": "person", "knives": "knife"}
_PLURAL_ENDINGS = (
    (r"(ss|sh|ch|x)es$", r"\1"),
    (r"lves$", "lf"),
    (r"(?<=..)ies$", "y"),
    (r"(?<=.[^su])s$", ""),
)
_SYNONYMS = {
    "chair": (
        "armchair, arm chair, highchair, recliner, chair stand, bar chair, bean bag chair, "
        "camping chair, computer chair, desk chair, dining chair, folded chair, folding chair, "
        "high chair, lounge chair, office chair, patio chair, rocking chair, sofa chair"
    ),
    "bed": (
        "bed small, bedframe, bed frame, crib, bunk bed, single bed, double bed, queen bed, "
        "king bed"
    ),
    "toilet": "toilet seat, toilet bowl, wc, lavatory, loo",
    "plant": (
        "houseplant, house plant, planter, flower, flowerpot, flower pot, flower vase, "
        "flower stand, dried flower, decorative plant, potted plant, pottedplant, pot plant, "
        "indoor plant"
    ),
    "sofa": (
        "couch, loveseat, love seat, settee, sofa seat, sofa set, circular sofa, l shaped sofa, "
        "sectional sofa"
    ),
    "tv_monitor": (
        "tv, tvmonitor, television, television set, tv set, tv screen, telly, monitor, "
        "computer monitor, led tv, wall tv, wall mounted tv, flat screen tv, flatscreen tv"
    ),
    "stairs": "stair, staircase, stairway, flight of stair",
    "refrigerator": "fridge",
    "sink": "washbasin, wash basin, basin, kitchen sink, bathroom sink",
    "bookshelf": "book shelf, bookcase, book case",
    "nightstand": "night stand, bedside table, night table",
    "wardrobe": "closet, armoire",
    "trash_can": "bin, trash bin, waste bin, rubbish bin, garbage can, dustbin, wastebasket",
    "dining_table": "diningtable, dinner table, kitchen table",
    "microwave": "microwave oven",
    "cell_phone": "cellphone, mobile phone, smartphone",
    "remote": "remote control",
}
_NAMES = {phrase: name for name, phrases in _SYNONYMS.items() for phrase in phrases.split(", ")}


def plain_words(text: str) -> str:
    """The text in lower case, without punctuation, underscores or a leading article."""
    words = re.findall(r"[^\W_]+", text.casefold())
    while len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    return " ".join(words)


@lru_cache(maxsize=4096)
def category_name(text: str) -> str:
    """One name for all spellings and synonyms: "The Couches" is `sofa`, "TV" is `tv_monitor`."""
    phrase = _singular(plain_words(text))
    return _NAMES.get(phrase, phrase.replace(" ", "_"))


def goal_name(text: str) -> str:
    """The category name of a goal, which must have a word in it."""
    if not (name := category_name(text)):
        raise CrossNavError(f"The goal {text!r} has no words. Name an object, such as 'sofa'.")
    return name


def _singular(phrase: str) -> str:
    start, space, noun = phrase.rpartition(" ")
    if noun in _PLURALS:
        return start + space + _PLURALS[noun]
    for ending, replacement in _PLURAL_ENDINGS:
        if re.search(ending, noun):
            return start + space + re.sub(ending, replacement, noun)
    return phrase
