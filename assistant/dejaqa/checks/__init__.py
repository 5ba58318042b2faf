"""The kinds of check, behind one protocol: requests, probes and recall."""
