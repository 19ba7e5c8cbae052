"""The words that features are compared with."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


# What a patch shows when it does not show the goal.
RIVALS = _words(
    "wall, white wall, floor, wooden floor, tiled floor, carpet, ceiling, door, doorway, window, "
    "hallway, empty room, corner of a room, shadow, sky, stairs, railing, chair, sofa, bed, "
    "toilet, potted plant, television, table, desk, nightstand, cabinet, chest of drawers, "
    "wardrobe, bookshelf, bench, stool, sink, bathtub, shower, refrigerator, stove, "
    "washing machine, kitchen counter, lamp, picture, mirror, curtain, radiator, box, trash can, "
    "fireplace, person"
)

# Further things that may be asked for. With the rivals, they span the space that features keep.
OTHERS = _words(
    "armchair, office chair, ottoman, crib, pillow, blanket, towel, rug, shelf, coffee table, "
    "dining table, tv stand, piano, guitar, clock, vase, flowers, candle, sculpture, poster, "
    "whiteboard, book, paper, laptop, computer, keyboard, printer, telephone, loudspeaker, "
    "remote control, camera, cable, light switch, fan, air conditioner, boiler, pipe, "
    "fire extinguisher, exit sign, elevator, ladder, pillar, microwave, oven, dishwasher, kettle, "
    "coffee machine, toaster, faucet, cooking pot, plate, bowl, cup, bottle, knife, fruit, bread, "
    "toilet paper, soap, basket, bucket, barrel, broom, vacuum cleaner, ironing board, toolbox, "
    "backpack, handbag, suitcase, shoes, clothes, hat, coat rack, umbrella, keys, glasses, toy, "
    "teddy bear, ball, bicycle, treadmill, wheelchair, pool table, aquarium, cat, dog, car, tree, "
    "kitchen, bathroom, bedroom, living room, office, garage, red object, green object, "
    "blue object, yellow object, black object, white object, brown object, grey object, "
    "metal, glass, leather, fabric, brick"
)

VOCABULARY = RIVALS + OTHERS

# The category names of the rivals that tell what a room is for, or where it leads.
LANDMARKS = _words(
    "stairs, sofa, bed, desk, nightstand, wardrobe, bookshelf, sink, bathtub, shower, stove, "
    "washing_machine, box"
)
FLOORINGS = ("tiled_floor", "wooden_floor")
