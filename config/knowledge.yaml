# What anyone knows about homes, in two grades. It only orders a search, and never cuts one short.
# The entries are model-written, not counted in any set of buildings.

# The things that each kind of room has.
rooms:
  living_room:
    usually: sofa, tv, coffee table, table, remote, cushion, lamp, rug, wooden floor
    sometimes: >-
      chair, plant, bookshelf, book, cabinet, tv stand, fireplace, piano, guitar, clock, vase,
      ottoman, loudspeaker, aquarium, candle, blanket, toy, sculpture, laptop
  kitchen:
    usually: >-
      refrigerator, oven, stove, sink, microwave, kettle, toaster, kitchen counter, cabinet, cup,
      bowl, plate, bottle, knife, fork, spoon, cooking pot, trash can, coffee machine, faucet,
      tiled floor
    sometimes: >-
      chair, table, dining table, stool, dishwasher, plant, clock, fruit, bread, towel, wooden floor
  dining_room:
    usually: dining table, table, chair, wooden floor
    sometimes: plant, cabinet, vase, candle, wine glass, plate, bowl, lamp, rug, bench, clock
  bedroom:
    usually: bed, pillow, blanket, nightstand, wardrobe, lamp, clothes, wooden floor
    sometimes: >-
      chest of drawers, dresser, cabinet, chair, desk, tv, mirror, plant, rug, book, bookshelf, toy,
      teddy bear, clock, suitcase, laptop
  bathroom:
    usually: >-
      toilet, sink, mirror, towel, soap, toilet paper, toothbrush, faucet, shower, bathtub,
      tiled floor
    sometimes: trash can, hair drier, washing machine, cabinet, basket, wooden floor
  study:
    usually: desk, chair, computer, laptop, keyboard, mouse, book, bookshelf, wooden floor
    sometimes: tv, printer, plant, lamp, cabinet, shelf, trash can, whiteboard, telephone, sofa
  utility_room:
    usually: box, shelf
    sometimes: >-
      washing machine, dryer, boiler, sink, bucket, broom, vacuum cleaner, ironing board, toolbox,
      ladder, bicycle, suitcase, basket, cabinet, treadmill, tiled floor, wooden floor

# The things that hang above eye level. Those that no room lists may do so too.
on_walls:
  usually: mirror, clock, whiteboard, boiler
  sometimes: tv, towel, shelf, microwave, loudspeaker, guitar, telephone

# The small things that may stand on high furniture.
on_shelves:
  usually: book, vase, candle, cup, bottle
  sometimes: plant, lamp, box, basket, sculpture, toy, teddy bear, suitcase

# The rooms that each kind of floor has, and the kinds of floor that stairs from it lead to.
floors:
  cellar:
    rooms: {usually: utility_room, sometimes: "living_room, study, bathroom"}
    above: {usually: day}
    below: {usually: cellar}
  day:
    rooms: {usually: "living_room, kitchen", sometimes: "dining_room, bathroom, study, utility_room"}
    above: {usually: night}
    below: {usually: cellar, sometimes: night}
  night:
    rooms: {usually: "bedroom, bathroom", sometimes: study}
    above: {usually: night, sometimes: day}
    below: {usually: day, sometimes: night}
