# The discrete move to make.
uint8 STOP=0
uint8 FORWARD=1
uint8 TURN_LEFT=2
uint8 TURN_RIGHT=3
uint8 LOOK_UP=4
uint8 LOOK_DOWN=5
uint8 FOUND=6

std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
uint8 action
float32[] path  # x, y, z of each point from the robot to the target; may be empty
