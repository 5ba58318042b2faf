"""HTTP requests as a kind of check."""
