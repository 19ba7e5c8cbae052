"""Holds what a user wrote to its declaration, and says what is wrong with it."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from crossnav.errors import CrossNavError

T = TypeVar("T")
MOST_FAULTS = 5  # that one message lists
UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument", "invalid_key")
NO_MAPPING = ("model_type", "dataclass_type", "dict_type")


def validate(kind: type[T], content: object, where: str) -> T:
    """`content` as a `kind`, or an error that names `where` and the wrong fields."""
    try:
        return TypeAdapter(kind).validate_python(content)
    except ValidationError as error:
        faults = " ".join(map(explain, error.errors()[:MOST_FAULTS]))
        raise CrossNavError(f"{where}: {faults}") from error


@contextmanager
def as_fault() -> Iterator[None]:
    """In a validator: makes a refusal a fault of the field, so that the message says where."""
    try:
        yield
    except CrossNavError as error:
        raise ValueError(str(error)) from None


def explain(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors, as a sentence that starts with the field's name."""
    name, value = field_name(fault) or "It", fault["input"]
    if fault["type"] in UNKNOWN_KEY:
        return f"{name} is not a known key."
    if fault["type"] == "missing":
        return f"{name} is missing."
    cause = fault["msg"].removeprefix("Value error, ").removesuffix(".")
    if fault["type"] in NO_MAPPING:
        cause = "it should hold `key: value` pairs, with a space after each colon"
    if isinstance(value, Mapping) and fault["type"] == "value_error":
        return f"{name}: {cause}."
    shown = reprlib.repr(value)
    if isinstance(value, str) and fault["type"].startswith(("less_", "greater_")):
        shown = shown[1:-1]  # a number, read as text
    return f"{name} is {'empty' if value is None else shown}: {cause}."


def field_name(fault: Mapping[str, Any]) -> str:
    return ".".join(map(str, fault["loc"]))[:200]
