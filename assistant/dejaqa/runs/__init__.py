"""The one pipeline of `record` and `check`: select, observe, judge, store."""
