"""Feedback pages, and the files that an LMS imports."""
