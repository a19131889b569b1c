#!/bin/sh
# Runs a DOS command in DOSBox, without a window or sound, with the current folder as drive C.
# usage: dosbox.sh COMMAND [LINES_BEFORE [CONFIG_LINES]]
# What the command printed is left in PRINTED, and its exit code in STATUS.
set -eu

{
    printf '%s\n' "${2-}" "$1 >PRINTED" 'set CODE=0'
    seq 255 | sed 's/.*/if errorlevel & set CODE=&/'
    printf '%s\n' 'echo %CODE%>STATUS' exit
} | sed 's/$/\r/' >GO.BAT
printf '%s\n' '[cpu]' cycles=20000 '[mixer]' nosound=true '[midi]' mididevice=none "${3-}" >dosbox.conf
rm -f PRINTED STATUS

export HOME="$PWD" SDL_VIDEODRIVER=dummy SDL_AUDIODRIVER=dummy
exec dosbox -conf dosbox.conf -c 'mount c .' -c c: -c go.bat </dev/null
