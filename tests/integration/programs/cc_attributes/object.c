int object(void) { return 14; }
