"""The furniture of one house: built-in designs, or a library's models in their place."""

from collections.abc import Callable
from typing import NamedTuple

from crossnav_bridge.houses.chance import Chance
from crossnav_bridge.houses.library import Library
from crossnav_bridge.houses.model import Model
from crossnav_bridge.houses.models import (
    appliances,
    bathroom,
    beds,
    decor,
    plants,
    seats,
    storage,
    tables,
)
from crossnav_bridge.houses.shape import Shape

GOAL_CATEGORIES = frozenset({"chair", "bed", "toilet", "plant", "sofa", "tv_monitor"})
ANY = 5.0


class Role(NamedTuple):
    """A use for an object. A library's model suits it if it is no wider and no higher than this."""

    category: str
    build: Callable[[Chance], Shape]
    width: float = ANY
    height: float = ANY


ROLES = {
    "dining_chair": Role("chair", seats.dining_chair, width=0.62),
    "office_chair": Role("chair", seats.office_chair, width=0.8),
    "armchair": Role("chair", seats.armchair),
    "sofa": Role("sofa", seats.sofa),
    "bench": Role("bench", seats.bench),
    "double_bed": Role("bed", beds.double_bed),
    "single_bed": Role("bed", beds.single_bed, width=1.5),
    "toilet": Role("toilet", bathroom.toilet),
    "sink": Role("sink", bathroom.washbasin),
    "bathtub": Role("bathtub", bathroom.bathtub),
    "shower": Role("shower", bathroom.shower),
    "floor_plant": Role("plant", plants.floor_plant),
    "table_plant": Role("plant", plants.table_plant, width=0.5, height=0.7),
    "television": Role("tv_monitor", appliances.television),
    "monitor": Role("tv_monitor", appliances.monitor, width=0.85),
    "refrigerator": Role("refrigerator", appliances.refrigerator),
    "oven": Role("oven", appliances.oven),
    "washing_machine": Role("washing_machine", appliances.washing_machine),
    "radiator": Role("radiator", appliances.radiator),
    "dining_table": Role("table", tables.dining_table),
    "coffee_table": Role("table", tables.coffee_table, height=0.55),
    "stand": Role("stand", tables.stand),
    "desk": Role("desk", tables.desk),
    "nightstand": Role("nightstand", storage.nightstand),
    "tv_cabinet": Role("cabinet", storage.tv_cabinet, height=0.95),
    "dresser": Role("cabinet", storage.dresser),
    "counter": Role("cabinet", storage.counter, height=1.0),
    "wall_cabinet": Role("wall_cabinet", storage.wall_cabinet),
    "kitchen_sink": Role("sink", storage.kitchen_sink),
    "wardrobe": Role("wardrobe", storage.wardrobe),
    "shelves": Role("shelves", storage.shelves),
    "bookshelf": Role("bookshelf", storage.bookshelf),
    "picture": Role("picture", decor.picture),
    "mirror": Role("mirror", decor.mirror),
    "window": Role("window", decor.window),
    "rug": Role("rug", decor.rug),
    "floor_lamp": Role("lamp", decor.floor_lamp),
    "table_lamp": Role("lamp", decor.table_lamp, height=0.7),
    "books": Role("books", decor.books),
    "box": Role("box", decor.box),
    "trash_can": Role("trash_can", decor.trash_can),
}
VARIANTS = 3  # designs of one role in a house


class Catalogue:
    def __init__(self, library: Library, chance: Chance) -> None:
        self._library = library
        self._chance = chance
        self._models: dict[tuple[str, int], Model | None] = {}

    @property
    def extras(self) -> list[Model]:
        """The library's models of categories that have no built-in design."""
        known = {role.category for role in ROLES.values()}
        return [m for name, models in self._library.items() if name not in known for m in models]

    def get(self, role: str) -> Model | None:
        """One of the house's models for that role; None if the library has none that suits."""
        key = role, self._chance.whole(1, VARIANTS)
        if key not in self._models:
            self._models[key] = self._make(ROLES[role])
        return self._models[key]

    def _make(self, role: Role) -> Model | None:
        if role.category not in self._library:
            return Model(role.category, (role.build(self._chance).mesh(),))
        models = self._library[role.category]
        suited = [m for m in models if m.width <= role.width and m.height <= role.height]
        return self._chance.pick(suited) if suited else None
