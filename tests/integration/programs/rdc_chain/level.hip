#ifdef BELOW
__attribute__((device)) int BELOW();
#else
#define BELOW() 0
#endif
__attribute__((device)) int OWN() { return BELOW() + 1; }
