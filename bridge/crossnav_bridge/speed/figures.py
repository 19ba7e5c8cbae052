"""What the measurements without a peer report."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    least: float | None = None
    most: float | None = None

    def describe(self) -> str:
        line = f"{self.name:<32}{self.value:9.2f} {self.unit:<12}"
        if self.least is not None:
            line += f"at least {self.least:g}{'' if self.value >= self.least else ': MISSED'}"
        if self.most is not None:
            line += f"at most {self.most:g}{'' if self.value <= self.most else ': MISSED'}"
        return line.rstrip()
