"""Convert arguments to tables, align them by label, and label the results."""
