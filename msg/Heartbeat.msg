# On a robot, ten times a second: this node is at work.
string node
