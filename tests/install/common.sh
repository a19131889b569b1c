# shellcheck shell=sh
# What the scripts here share. They start in the top folder, and get the absolute path of the build folder.
set -eu
top=$PWD
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
unset MAKEFLAGS MFLAGS MAKELEVEL LIB LINK DESTDIR PREFIX BUILD

fail() {
    echo "$0: $*" >&2
    exit 1
}

# Runs a command, and shows what it printed only if it fails. That is left in $work/log.
quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; fail "failed: $*"; }
}

# usage: refused TEXT COMMAND...
refused() {
    wanted=$1
    shift
    if "$@" >"$work/log" 2>&1; then fail "should have failed: $*"; fi
    printed "$wanted"
}

printed() {
    grep -qF -- "$1" "$work/log" || fail "'$1' is not in: $(cat "$work/log")"
}

# Enters a new folder that holds the demo's a.obj and b.obj, and want.exe as the build links them.
enter_demo() {
    cd "$(mktemp -d "$work/demo.XXXXXX")"
    cp "$top"/fixtures/demo/*.asm .
    nasm -f obj a.asm
    nasm -f obj b.asm
    "$build/bin/link" a+b,want
}
