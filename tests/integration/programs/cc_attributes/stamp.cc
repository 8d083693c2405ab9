int stamped() { return 15; }
