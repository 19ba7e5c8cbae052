# What one frame changed in the map.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
Cells cells
float32[] cleared  # x, y, z of each surface voxel now seen to be empty
Candidate[] frontiers  # all traversable and descend frontiers
uint64 map_id  # differs for each new map; cell ids from another map mean nothing
uint32 version  # how many updates this map has had, this one included
