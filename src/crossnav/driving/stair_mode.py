"""The handshake with the base: no riser is taken until it has said yes."""

from dataclasses import dataclass


@dataclass
class StairMode:
    wanted: bool = False
    granted: bool = False
    refused: bool = False  # stairs stay closed until the next goal

    def request(self) -> None:
        self.wanted = True

    def answer(self, yes: bool) -> None:
        if self.wanted:
            self.wanted, self.granted, self.refused = yes, yes, not yes

    def release(self) -> None:
        self.wanted = self.granted = False
