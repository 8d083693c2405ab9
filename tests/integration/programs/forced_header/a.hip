int a() { return retries; }
