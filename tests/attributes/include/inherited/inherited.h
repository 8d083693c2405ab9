REPORT(dep_includes)
