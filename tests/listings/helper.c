// In a file of its own, so that only LTO can inline it.
int helper(int value) { return value + 0x12345; }
