int archived(void) { return 13; }
