int factor();
