# What one frame changed in the map.
uint8 SOUND=0  # it was made in this run, or the camera has confirmed it
uint8 UNCONFIRMED=1  # it was loaded, and too little of it has been seen since
uint8 CONTRADICTED=2  # the robot is probably not localised in it
uint8 RELOCALISED=3  # it must be loaded again, to drop what was seen from a wrong pose

std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
Cells cells
float32[] cleared  # x, y, z of each surface voxel now seen to be empty
Candidate[] frontiers  # all traversable and descend frontiers
FloorPlan plan
float32[] closures  # x, y, z of each place on the ground that was open and is blocked now
float32[] posts  # x, y, z of places to look round from, all over a loaded map
uint8 fit  # of the map to what the camera sees
uint64 map_id  # differs for each new map; cell ids from another map mean nothing
uint32 version  # how many updates this map has had, this one included
