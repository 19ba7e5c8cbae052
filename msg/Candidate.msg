# A frontier or a point of interest.
uint8 TRAVERSABLE_FRONTIER=0
uint8 DESCEND_FRONTIER=1
uint8 ASCENT_FRONTIER=2
uint8 STAIR_FRONTIER=3
uint8 HISTORY_POI=4
uint8 LIVE_POI=5

uint8 kind
geometry_msgs/Point position  # on the ground for a frontier, on the object for a POI
geometry_msgs/Vector3 direction  # the way to look
float64 strength  # cells of a frontier, risers of a flight, evidence for a POI
