"""C++ cases that map objects and `declare target` variables, from several files and libraries."""
