"""The spec that a suite names: its operations, and how a run measures up to it."""
