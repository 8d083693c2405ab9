"""Readers of file formats, for `inspect` and for build actions.

They run in users' builds, so they keep to the standard library of Python 3.9, and never load the
table.
"""
