"""Finding secrets in a response."""
