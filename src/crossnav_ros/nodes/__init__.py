"""One node for each stage. A node moves messages; the stage holds the logic."""
