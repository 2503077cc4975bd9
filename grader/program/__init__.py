"""From the files that were handed in to the program that is run."""
