from hypothesis import given, settings
from hypothesis import strategies as st

from crossnav_ros.lockstep import BACKLOG, Join

MESSAGES = [(name, frame) for name in ("a", "b", "answer") for frame in range(3)]


@settings(derandomize=True)
@given(st.permutations(MESSAGES))
def test_a_frame_is_given_only_with_its_own_messages(arrivals):
    join, taken = Join(["a", "b"], previous="answer"), []
    join.add("a", 0, ("a", 0))
    join.add("b", 0, ("b", 0))
    assert join.take() == [("a", 0), ("b", 0), None]
    for name, frame in arrivals:
        join.add(name, frame, (name, frame))
    while messages := join.take():
        taken.append(messages)
    assert taken == [[("a", n), ("b", n), ("answer", n - 1)] for n in (1, 2)]


def test_the_answer_to_the_frame_before_is_awaited_unless_that_frame_was_missed():
    join = Join(["a"], previous="answer")
    join.add("a", 5, "a5")
    assert join.take() == ["a5", None]
    join.add("a", 6, "a6")
    assert join.take() is None
    join.add("a", 7, "a7")
    assert join.take() == ["a7", None]
    join.add("answer", 5, "late")
    assert join.take() is None


def test_a_silent_input_does_not_fill_the_memory():
    join = Join(["a", "b"])
    for frame in range(BACKLOG + 1):
        join.add("a", frame, frame)
    join.add("b", 0, 0)
    join.add("b", 1, 1)
    assert join.take() == [1, 1]
