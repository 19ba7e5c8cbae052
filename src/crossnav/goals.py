"""The check on a goal's text."""

from crossnav.errors import CrossNavError

MAX_GOAL_LENGTH = 200


def clean_goal(text: str) -> str:
    """The goal with its white space tidied."""
    goal = " ".join(text.split())
    if not any(character.isalnum() for character in goal):
        raise CrossNavError('The goal is empty. Name an object, such as "sofa".')
    if len(goal) > MAX_GOAL_LENGTH:
        raise CrossNavError(f"The goal has {len(goal)} characters; the limit is {MAX_GOAL_LENGTH}.")
    return goal
