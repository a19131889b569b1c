"""Writers of OMF objects and libraries, shared by the comparison and the benchmark."""
