"""Release problem sets, grade the submissions, and return the marks.

Data moves through the subpackages in this order, and each imports only earlier ones:
assignments, submissions, execution, gradebook, reports, web. `pipeline` runs the middle
four for the grade command, and `lms` has each system's file names and import format.
"""


class CourseError(Exception):
    """An error that the instructor can fix. The message says how."""
