"""CrossNav's navigator, as a library with no ROS in it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crossnav.navigator import Navigator

__all__ = ["Navigator"]


def __getattr__(name: str) -> Any:
    # Importing the stages takes a second, which the command line and the nodes need not pay.
    if name == "Navigator":
        from crossnav.navigator import Navigator

        return Navigator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
