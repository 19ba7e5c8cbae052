# Runs on two CPU cores. Masks come from depth, and the stair cue from the encoder.
encoder:
  name: google/siglip2-base-patch16-224
  size: 224
  int8: true
detector:
  name: facebook/detr-resnet-50
  size: 416
  int8: true
