const void* one(void);
const void* two(void);

int main(void) { return !one() || !two() || (one() == two()) != SHARE_A_TABLE; }
