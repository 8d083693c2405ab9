int b() { return retries; }
