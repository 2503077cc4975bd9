"""A submission that is running: workers, their clocks, and the questions put to them."""
