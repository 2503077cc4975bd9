"""The files and web services of Moodle, Canvas and Gradescope."""
