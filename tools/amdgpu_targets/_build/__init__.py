"""What build actions run.

It keeps to the standard library of Python 3.9, and never loads the table: Starlark passes the
facts, with the user's additions, in each action's request.
"""
