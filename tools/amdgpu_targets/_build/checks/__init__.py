"""The steps that read what was built, and say what is wrong with it."""
