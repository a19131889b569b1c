"""The benchmark: whole-process times and peak memory of mzlink, the limit program and peers."""
