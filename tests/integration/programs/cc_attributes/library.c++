#include <cstdio>

#include "cc_attributes/made.h"
#include "private.tcc"

#ifdef FROM_CONLYOPTS
#error "only C gets conlyopts"
#endif
#define TEXT(x) #x
#define TEXT_OF(x) TEXT(x)

extern "C" int object(), plain(), from_assembly, from_script;
static const int included[] = {
#include VALUE_FILE
    ,
#include <table.def>
};

void print_library() {
  std::printf("%s %d %d %d %d %d ", TEXT_OF(MODE), FROM_IMPLEMENTATION, made(), FROM_COPTS, FROM_CXXOPTS, LOCAL);
  std::printf("%d %d %d %d %d %d %d ", included[0], included[1], from_private<int>, from_assembly, object(), plain(), from_script);
}
