"""seqlab inside other libraries, one library a module."""
