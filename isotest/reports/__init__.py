"""Results as tables, pages and drawings."""
