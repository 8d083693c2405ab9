int twice(int n) {
  return FACTOR * n;  // runs 2
}
