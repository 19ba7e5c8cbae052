# Go to the target, or else look along the yaw, or else end. A field bounded by 1 may be absent.
uint8 IDLE=0
uint8 BASIC_EXPLORE=1
uint8 STAIR_EXPLORE=2
uint8 POI_NAVIGATION=3

std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
uint8 mode
geometry_msgs/Point[<=1] target
float64[<=1] yaw
float64 tilt
bool attend  # run the models on the next frame, even if the view is not new
Candidate[<=1] flight  # the entrance of the flight being taken
string outcome  # empty while the search goes on; see FindObjects.action
geometry_msgs/Point[<=1] found  # the object, with a successful outcome
Candidate[] candidates  # all that were open, for display
string reason  # for a failed search, in plain words
