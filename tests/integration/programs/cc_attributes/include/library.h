void print_library();
