# orbbec_camera with its default name. The depth is in millimetres, with depth_registration on or off.
camera:
  colour_topic: camera/color/image_raw
  depth_topic: camera/depth/image_raw
