"""What a competent user would write in place of gxrender. Each is a context manager that gives a Painter."""
