// A Python extension that needs no Python.h: its whole work is done on import.
extern "C" int print_chosen();
extern "C" void* PyModuleDef_Init(void*);

extern "C" void* PyInit_extension() {
  // A PyModuleDef, as the stable ABI lays it out.
  static const void* definition[13] = {reinterpret_cast<void*>(1), 0, 0, 0, 0, "extension"};
  print_chosen();
  return PyModuleDef_Init(definition);
}
