"""Read an LMS download, and select each student's notebook and attachments."""
