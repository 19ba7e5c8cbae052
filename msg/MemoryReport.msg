# Evidence of the current goal.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
Sighting[] sightings
Candidate[] pois  # all Live and History POIs
Thing[] things
