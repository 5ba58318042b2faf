"""Judging headers. Each is read into named parts, which are learned and compared one by one."""
