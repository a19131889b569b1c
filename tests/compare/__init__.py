"""Generates random valid links, and compares what mzlink and a reference linker make of them."""
