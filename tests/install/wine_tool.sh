#!/bin/bash
# Runs the Windows program in $WINDOWS_BIN that has the name this script is called by.
command=(wine "$WINDOWS_BIN/${0##*/}.exe" "$@")
[[ -t 0 ]] || exec "${command[@]}"

# Wine presents a terminal as a console, where Enter is CR. A terminal turns that into LF until Wine has taken it over,
# so what was typed ahead is typed again, later, on a new one.
keys=$(timeout --foreground 0.5 cat | tr '\n' '\r')
(sleep 4 && printf %s "$keys" && sleep 2) | SHELL=$BASH script -qec "${command[*]@Q}" /dev/null
