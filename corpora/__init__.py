"""Small corpora that the project generated."""
