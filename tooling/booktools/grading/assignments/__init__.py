"""Parse a problem set, and write its key and handouts."""
