"""From a selection to code objects, and from a GPU to the code object that it loads."""
