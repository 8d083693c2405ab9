#include <cstdio>
int other();
__attribute__((device, used)) int rows = NAMED;
int main() { std::printf("%d %d\n", NAMED, other()); }
