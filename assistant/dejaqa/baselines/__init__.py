"""Finding, accepting, undoing, promoting and exporting baselines."""
