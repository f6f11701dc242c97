"""The tests: one file each, and their registry."""
