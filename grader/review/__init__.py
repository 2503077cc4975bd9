"""The local page on which a person marks, comments and overrides."""
