"""From a running service and its spec to a suite."""
