"""The steps that link device code, and put it into a program."""
