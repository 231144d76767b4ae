"""The marking server, with its templates and script."""
