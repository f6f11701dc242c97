"""The `isotest` command."""
