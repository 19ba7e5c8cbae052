# What the policy is looking for. The robot moves only while there is a goal.
uint64 id  # of the newest find_objects request; 0 before the first
string goal  # empty when none is in force
