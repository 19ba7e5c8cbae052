"""Why a camera's message cannot be used."""

from crossnav.errors import CrossNavError


class Unusable(CrossNavError):
    """`cause` is a few fixed words to count by; the message gives the details and the fix."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause
