#include <cstdio>

#include HEADER

#if defined(LOCAL) || defined(FROM_IMPLEMENTATION)
#error "a dependent sees neither"
#endif

int stamped();
extern "C" int archived();

int main() {
  print_library();
  std::printf("%d %d %d\n", EXPORTED, archived(), stamped());
}
