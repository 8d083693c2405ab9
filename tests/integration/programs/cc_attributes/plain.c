#ifdef FROM_CXXOPTS
#error "only C++ gets cxxopts"
#endif
int plain(void) { return FROM_CONLYOPTS + FROM_COPTS; }
