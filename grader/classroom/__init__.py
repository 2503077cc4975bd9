"""What one does with a whole class: grade it, publish the results, send them to the LMS."""
