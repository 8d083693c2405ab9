REPORT(includes)
