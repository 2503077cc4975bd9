"""The pages on which people mark, comment and override."""
