"""A simulated robot that drives by velocity commands, with a noisy camera and no help at edges."""
