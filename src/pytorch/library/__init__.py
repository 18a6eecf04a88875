"""The definitions that exported code draws on. An export has a copy of each one that it uses."""
