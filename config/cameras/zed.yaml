# zed_wrapper 5.1 or later: rectified bgra8 colour, and registered depth in metres.
# Before 5.1 the colour is zed/zed_node/rgb/image_rect_color.
camera:
  colour_topic: zed/zed_node/rgb/color/rect/image
  depth_topic: zed/zed_node/depth/depth_registered
