"""One module for each family of values. Every module here is loaded; see `ValueType`."""
