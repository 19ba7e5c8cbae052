"""Times CrossNav beside its peers."""
