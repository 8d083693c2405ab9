int from_c(void) { return FROM_CONLYOPTS; }
