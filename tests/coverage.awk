# Sums gcov's annotated sources by file. A header's line counts once, and as run if any of its users ran it.
$3 == "Source" && $2 + 0 == 0 { file = $4; sub(/^\.\//, "", file); next }
file !~ /^(linker|omf|mz)\// || $1 !~ /[0-9#=]/ || $2 + 0 == 0 { next }
!((file, $2) in seen) { seen[file, $2] = 0; lines[file]++; all_lines++ }
$1 ~ /[0-9]/ && !seen[file, $2]++ { run[file]++; all_run++ }

END {
    for (file in lines)
        printf "%6.1f%% %5d of %5d  %s\n", 100 * run[file] / lines[file], run[file], lines[file], file | "sort -k5"
    close("sort -k5")
    printf "%6.1f%% %5d of %5d  lines in all; the least allowed is %d%%\n", 100 * all_run / all_lines, all_run, all_lines, least
    exit 100 * all_run < least * all_lines
}
