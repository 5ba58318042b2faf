"""Finding and hashing personal data."""
