"""Read-only answers. Nothing here calls a service or changes the store."""
