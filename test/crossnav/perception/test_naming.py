import pytest

from crossnav.errors import CrossNavError
from crossnav.perception.naming import category_name, goal_name, plain_words

SPELLINGS = {
    "sofa": ["the sofa", "A Couch", "couches", "L-shaped sofa", " sofas! "],
    "tv_monitor": ["TV Monitor", "tv_monitor", "television", "TVs", "wall-mounted TV"],
    "plant": ["potted plant", "plants", "dried flowers", "flower/vase"],
    "chair": ["an armchair", "sofa chair", "office_chairs"],
    "bookshelf": ["a bookshelf", "bookshelves", "the bookcases"],
    "stairs": ["stairs", "the staircase", "a flight of stairs"],
    "wine_glass": ["wine glass", "wine glasses"],
    "cactus": ["a cactus"],
    "nightstand": ["bedside table"],
    "bed_sheet": ["bed sheets"],
    "tv_stand": ["the TV stand"],
    "沙发": ["沙发"],
}


@pytest.mark.parametrize(("name", "texts"), SPELLINGS.items())
def test_spellings_share_a_name(name, texts):
    assert {category_name(text) for text in [name, *texts]} == {name}


def test_plain_words_keep_all_but_the_article():
    assert plain_words("The RED_sofa, by the window.") == "red sofa by the window"


@pytest.mark.parametrize("text", ["", "  ", "?!"])
def test_a_goal_needs_a_word(text):
    with pytest.raises(CrossNavError, match="no words"):
        goal_name(text)
