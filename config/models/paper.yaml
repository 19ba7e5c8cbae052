# The paper's models, meant for a GPU. These weights have not been run with CrossNav.
# SigLIP2 stands in for SED, and SAM for MobileSAM: transformers has neither.
encoder:
  name: google/siglip2-base-patch16-224
  size: 320
detector:
  name: ustc-community/dfine-small-coco
  size: 640
masker:
  name: facebook/sam-vit-base
stair_segmenter:
  name: nvidia/segformer-b2-finetuned-ade-512-512
  size: 512
