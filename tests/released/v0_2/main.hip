#include "lab/scale.h"

int main() { return factor() != 2; }
