#!/bin/sh
# Writes BUILD/mzlink-$VERSION.tar.gz, whose bytes depend only on the sources and their date.
# usage: dist.sh BUILD
set -eu
archive=$1/mzlink-$VERSION.tar
date=$(linker/packaging/source_date.sh)

mkdir -p "$1"
trap 'rm -f "$archive" "$archive.list"' EXIT
if [ -e .git ] && git rev-parse --verify HEAD >/dev/null; then
    git ls-files -z
else
    find . -regextype posix-extended \( -name __pycache__ -o -name .mypy_cache \) -prune -o ! -type d \
        -regex '\./((linker|omf|mz|tests|fixtures|docs|\.ci)/.*|Makefile|[A-Z]+\.md|\.(clang-|git)[a-z]+)' -printf '%P\0'
fi >"$archive.list"
LC_ALL=C sort -z -o "$archive.list" "$archive.list"
tar --create --file="$archive" --format=gnu --mtime="@$date" --owner=0 --group=0 --numeric-owner --mode=u+w,go=u,go-w \
    --hard-dereference --transform="s|^|mzlink-$VERSION/|S" --null --files-from="$archive.list"
gzip -9nf "$archive"
echo "Wrote $archive.gz"
