"""What people ship: `files` finds the device code in it, and `coverage` says where that runs."""
