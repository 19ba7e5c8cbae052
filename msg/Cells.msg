# Places to stand. An id names the same voxel for the life of the map.
uint8 UNKNOWN=0
uint8 OCCUPIED=1
uint8 TRAVERSABLE=2
uint8 TRAVERSABLE_STAIR=3
uint8 TRAVERSABLE_FAKE=4
uint8 STAIR=5
uint8 STAIR_EXPANDED=6
uint8 FAKE_STAIR=7

int32[] ids
float32[] positions  # 3 per cell: the voxel's centre in x and y, the surface's height in z
uint8[] states  # of the supporting voxel; UNKNOWN for a cell that is gone
int32[] links  # 8 per cell: the next cell in each compass direction, or -1
float32[] distances  # 3 per cell: metres to the nearest obstacle, drop and unseen ground
uint8[] sides  # 8 per cell: 0 open, 1 wall, 2 dip, 3 cliff, 4 unknown, 5 shadow
uint8[] walls  # 16 per cell: for each side that is a wall, its point, as 128 + 64ths of a voxel
