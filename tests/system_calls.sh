#!/usr/bin/env bash
# System calls decide the time of a typical link, and unlike time they can be counted exactly.
# usage: system_calls.sh LINK CASE MOST   Relinks a+b in a copy of the fixture, and fails past MOST calls.
set -euo pipefail
link=$1 case=$2 most=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$case"/in/* "$work"
cd "$work"

"$link" a+b,out,out/map
strace -o trace "$link" a+b,out,out/map
calls=$(grep -c '^[a-z]' trace)
echo "A link of two objects with a map makes $calls system calls; the most allowed is $most."
if ((calls > most)); then
    cat trace
    exit 1
fi
