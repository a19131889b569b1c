#!/bin/sh
# Usage: run.sh PROGRAM FUZZER FOLDER [libFuzzer's options]. Prints the count of inputs tried, or else the finding.
set -eu
program=$1 name=$2 folder=$3
shift 3

mkdir -p "$folder/corpus" "$folder/seeds"
if FUZZER=$name SEEDS=$folder/seeds "$program" -max_len=16384 -timeout=30 -rss_limit_mb=2048 -reload=0 \
    -print_final_stats=1 -artifact_prefix="$folder/" "$@" "$folder/corpus" "$folder/seeds" >"$folder/log" 2>&1; then
    echo "fuzzer $name: $(sed -n 's/^stat::number_of_executed_units: //p' "$folder/log") inputs tried, no finding"
else
    grep -av -e '^#[0-9]' -e '^INFO' -e NEW_FUNC "$folder/log" | cut -c 1-200 | head -n 40
    echo "fuzzer $name: a finding. To see it again: FUZZER=$name $program $(sed -n 's/.*unit written to //p' "$folder/log")"
    exit 1
fi
