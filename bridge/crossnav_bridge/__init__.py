"""All that knows the truth: simulators, episodes, scoring and reports."""
