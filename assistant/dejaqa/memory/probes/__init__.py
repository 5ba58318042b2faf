"""One file for each probe. Its `play` adds to the trial's findings, or raises a Fault."""
