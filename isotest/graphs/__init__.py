"""Graphs as flat arrays, and their labels."""
