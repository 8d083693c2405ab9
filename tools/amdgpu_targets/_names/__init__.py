"""The names that people type: which GPU one means, or what is wrong with it."""
