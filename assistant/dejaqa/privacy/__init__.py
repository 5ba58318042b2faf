"""Redacting what was stored before a rule, a key or a detector was there."""
