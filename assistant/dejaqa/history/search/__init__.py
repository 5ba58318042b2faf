"""The Chroma index over the ledger, and the searches that use it."""
