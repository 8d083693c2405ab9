int lanes() { return LANES; }
