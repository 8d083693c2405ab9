#include <cstdio>

#include "chosen/chosen.h"

extern "C" int print_chosen() { return std::puts(chosen().c_str()) < 0 || std::fflush(stdout); }

int main() { return print_chosen(); }
