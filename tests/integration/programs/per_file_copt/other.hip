#ifdef NAMED
#error "this source was not named"
#endif
int other() { return BY_END; }
