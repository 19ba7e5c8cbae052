"""Furniture that belongs together, arranged round the origin by its real size, facing +z."""

from math import pi

from crossnav_bridge.houses.catalogue import Catalogue
from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.model import Piece

Group = list[Piece]


class Groups:
    """A group lacks any piece for which the catalogue has no model, and may be empty."""

    def __init__(self, catalogue: Catalogue, chance: Chance) -> None:
        self._catalogue = catalogue
        self._chance = chance

    def one(self, role: str, lift: float = 0.0) -> Group:
        """One piece with its back on z = 0."""
        model = self._catalogue.get(role)
        return [Piece(model, y=lift, z=model.depth / 2)] if model else []

    def hung(self, role: str, middle: float) -> Group:
        """One piece on the wall, centred at that height."""
        return [p.moved(0, max(middle - p.model.height / 2, 0), 0) for p in self.one(role)]

    def topped(self, role: str, *ornaments: str) -> Group:
        """A piece with one of the ornaments on it, if it has room."""
        base = self.one(role)
        return base + self._on(base, self._chance.pick(ornaments), self._chance.jitter(1))

    def row(self, *groups: Group, gap: float = 0.01) -> Group:
        row: Group = []
        x = 0.0
        for group in filter(None, groups):
            shift = x - min(piece.rect.x0 for piece in group)
            row += [piece.moved(shift, 0, 0) for piece in group]
            x = max(piece.rect.x1 for piece in row) + gap
        return row

    def bed(self, role: str, nightstands: int) -> Group:
        bed = self.one(role)
        sides = [self.topped("nightstand", "table_lamp", "books") for _ in range(nightstands)]
        return bed and self.row(*sides[:1], bed, *sides[1:], gap=0.05)

    def sofa(self) -> Group:
        """A sofa behind a coffee table."""
        sofa = self.one("sofa")
        table = self.topped("coffee_table", "books", "books", "table_plant")
        distance = sum(piece.model.depth for piece in sofa) + self._chance.between(0.35, 0.7)
        return sofa and sofa + [piece.moved(0, 0, distance) for piece in table]

    def television(self) -> Group:
        """On a cabinet, or else on the wall."""
        cabinet = self.one("tv_cabinet")
        screen = self._on(cabinet, "television")
        return cabinet + screen if screen else self.hung("television", 1.15)

    def askew(self, role: str) -> Group:
        return [piece.moved(0, 0, 0, self._chance.jitter(0.5)) for piece in self.one(role)]

    def plant(self) -> Group:
        """A tall plant on the floor, or a small one on a stand."""
        plant = self.one(self._chance.pick(("floor_plant", "floor_plant", "table_plant")))
        if not plant or plant[0].top > 0.65:
            return plant
        stands = [Piece(stand.model) for stand in self.one("stand") if stand.model.has_flat_top]
        return [*stands, Piece(plant[0].model, y=sum(stand.top for stand in stands))]

    def desk(self, *, monitor: bool) -> Group:
        desk = self.one("desk")
        if not desk:
            return []
        x, yaw = self._chance.jitter(0.25), pi + self._chance.jitter(0.9)
        chairs = [Piece(chair.model, x=x, yaw=yaw) for chair in self.one("office_chair")]
        chairs = [chair.moved(0, 0, desk[0].rect.z1 - chair.rect.z0 + 0.02) for chair in chairs]
        return desk + chairs + self._on(desk, "monitor" if monitor else "table_lamp", -2 * x)

    def dining(self, sides: int) -> Group:
        """A table with matching chairs along one or both of its long sides."""
        table, chair = self._catalogue.get("dining_table"), self._catalogue.get("dining_chair")
        if table is None:
            return []
        group = [Piece(table)]
        group += self._on(group, self._chance.pick(("table_plant", "books", "books")))
        if chair is None:
            return group
        count = max(int(table.width / (chair.width + 0.18)), 1)
        for side in range(sides):
            for index in range(count):
                x = table.width * ((index + 0.5) / count - 0.5)
                seat = Piece(chair, x=x, yaw=pi + self._chance.jitter(0.2))
                out = table.depth / 2 - seat.rect.z0 + self._chance.between(0.01, 0.1)
                group.append(seat.moved(0, 0, out).moved(0, 0, 0, side * pi))
        return group

    def kitchen(self, counters: int) -> Group:
        units = [self.one("kitchen_sink"), self.one("oven")]
        units += [self.one("counter") + self.one("wall_cabinet", 1.56) for _ in range(counters)]
        return self.row(*self._chance.shuffled(units))

    def washbasin(self) -> Group:
        basin = self.one("sink")
        return basin and basin + self.one("mirror", basin[0].top + 0.15)

    def boxes(self) -> Group:
        base = self.one("box")
        return base + self._on(base, "box")

    def _on(self, base: Group, role: str, side: float = 0.0) -> Group:
        """A piece on top of the base, from its left end (-1) to its right (1), if it has room."""
        model = self._catalogue.get(role)
        if not base or model is None:
            return []
        under = base[0]
        slack = (under.model.width - model.width) / 2
        if slack < 0 or model.depth > under.model.depth or not under.model.has_flat_top:
            return []
        return [Piece(model, under.x + 0.7 * side * slack, under.top, under.z)]
