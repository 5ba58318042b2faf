"""What every run and query is given: options, provenance, and the suite that it is pointed at."""
