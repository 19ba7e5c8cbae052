"""Features, boxes and masks from camera frames: neural models, or a simulator's true labels."""
