"""Where an audit keeps its fingerprints, and how it groups them."""
