// Clang precompiles what it would put before this source.
