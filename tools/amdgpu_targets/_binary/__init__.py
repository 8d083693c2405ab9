"""Finds the device code in what people ship: `files.read_files` is the way in."""
