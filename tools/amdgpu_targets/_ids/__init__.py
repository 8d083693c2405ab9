"""Target IDs, triples and feature strings, as LLVM spells them."""
