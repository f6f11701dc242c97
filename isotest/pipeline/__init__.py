"""What the commands do, as functions with typed results."""
