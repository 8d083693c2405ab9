/* Defines one kernel for each attribute that has reached the including source. */
#ifdef COPTS
REPORT(copts)
#endif
#ifdef CONLYOPTS
REPORT(conlyopts)
#endif
#ifdef CXXOPTS
REPORT(cxxopts)
#endif
#ifdef DEFINES
REPORT(defines)
#endif
#ifdef LOCAL_DEFINES
REPORT(local_defines)
#endif
#ifdef DEP_DEFINES
REPORT(dep_defines)
#endif
#ifdef PRIVATE_TO_DEP
REPORT(private_to_dep)
#endif
#if __has_include(<own.h>)
#include <own.h>
#endif
#if __has_include(<inherited.h>)
#include <inherited.h>
#endif
