# On a robot, ten times a second: why motion_guard holds it still.
std_msgs/Header header
string fault  # what is stale, dead or hung, in plain words; empty if nothing is
string hazard  # the obstacle or drop in the way, in plain words; empty if there is none
uint64 stopped_search  # the id of the last search that the stop service ended
