"""The table of facts: its data files, loaded and validated."""
