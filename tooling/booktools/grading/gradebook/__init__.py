"""Stored results, manual marks, grades.csv and their migrations."""
