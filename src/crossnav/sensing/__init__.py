"""From a camera driver's messages and TF to checked, posed frames in metres."""
