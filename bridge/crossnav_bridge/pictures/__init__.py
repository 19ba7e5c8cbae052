"""Pictures of a recorded episode."""
