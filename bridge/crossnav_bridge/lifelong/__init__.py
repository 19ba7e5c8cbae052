"""Measures a map that outlives its run: restarts, a changed house, and many goals."""
