"""The check on a goal's text."""

import unicodedata

from crossnav.errors import CrossNavError
from crossnav.limits import MAX_GOAL_LENGTH


def clean_goal(text: str) -> str:
    """The goal with its white space tidied."""
    goal = " ".join(text.split())
    if not any(character.isalnum() for character in goal):
        raise CrossNavError('The goal is empty. Name an object, such as "sofa".')
    if len(goal) > MAX_GOAL_LENGTH:
        raise CrossNavError(f"The goal has {len(goal)} characters; the limit is {MAX_GOAL_LENGTH}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in goal):
        raise CrossNavError(f"The goal {goal!a} has a control character, or is not UTF-8 text.")
    return goal
