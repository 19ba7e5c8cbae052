"""The `crossnav` command. Nothing imports this package."""
