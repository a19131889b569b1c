#!/bin/sh
# Prints the time, in seconds, that packages give their files. In an unpacked tarball it is the tarball's own.
set -eu

if [ -n "${SOURCE_DATE_EPOCH-}" ]; then
    echo "$SOURCE_DATE_EPOCH"
elif [ -e .git ] && git rev-parse --verify HEAD >/dev/null; then
    git log -1 --format=%ct
else
    date -r Makefile +%s
fi
