"""Memories, queries and labels, from files or lists."""
