// What Debian's ROCm takes from a newer glibc and libstdc++ than Debian 12's. See rocm.py.
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <exception>
#include <ios>
#include <string>

// glibc 2.38 has C23 forms of these, which differ only in also reading a "0b" prefix.
#define PARSER(result, name, character) \
  extern "C" result __isoc23_##name(const character* text, character** end, int base) { return name(text, end, base); }
PARSER(long, strtol, char)
PARSER(long long, strtoll, char)
PARSER(unsigned long, strtoul, char)
PARSER(unsigned long long, strtoull, char)
PARSER(intmax_t, strtoimax, char)
PARSER(uintmax_t, strtoumax, char)
PARSER(long, wcstol, wchar_t)

#define SCAN(call)        \
  va_list rest;           \
  va_start(rest, format); \
  int count = call;       \
  va_end(rest);           \
  return count
extern "C" int __isoc23_scanf(const char* format, ...) { SCAN(vscanf(format, rest)); }
extern "C" int __isoc23_fscanf(FILE* file, const char* format, ...) { SCAN(vfscanf(file, format, rest)); }
extern "C" int __isoc23_sscanf(const char* text, const char* format, ...) { SCAN(vsscanf(text, format, rest)); }

// Since GCC 13 the library sets up std::cout, and code refers to this symbol to say that it must.
static std::ios_base::Init streams;
namespace std {
void ios_base_library_init() {}
}  // namespace std

extern "C" void __cxa_call_terminate(void*) noexcept { std::terminate(); }

template void std::string::_M_replace_cold(char*, size_t, const char*, size_t, size_t);
