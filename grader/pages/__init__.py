"""The HTML that a run writes: each student's feedback page, and the class's report."""
