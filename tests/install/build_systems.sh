#!/bin/sh
# Builds the manual's example, and gives dependency files with odd names to the real make, Ninja and CMake.
# usage: build_systems.sh BUILD
# shellcheck source=tests/install/common.sh
. tests/install/common.sh
PATH=$build/bin:$PATH

# Waits for the file system's clock to move on, so that the file is newer than all others.
change() {
    touch "$work/now"
    until [ -n "$(find "./$1" -newer "$work/now")" ]; do touch "./$1"; done
}

# usage: rebuilds PROGRAM yes|no WHEN, with the build command in $run
rebuilds() {
    before=$(stat -c %y "$1" 2>/dev/null || true)
    # shellcheck disable=SC2086 # a command and its arguments
    quietly $run
    if [ "$(stat -c %y "$1")" != "$before" ]; then answer=yes; else answer=no; fi
    [ $answer = "$2" ] || fail "$run: relinked $3: $answer"
}

# usage: follows PROGRAM INPUT...
follows() {
    program=$1
    shift
    rebuilds "$program" yes "at first"
    rebuilds "$program" no "with nothing changed ($*)"
    for input; do
        change "$input"
        rebuilds "$program" yes "after '$input' changed"
        rebuilds "$program" no "again after '$input' changed"
    done
}

# Describes to a build system the one step ./step.sh, which makes out.exe and out.d, with no inputs but those.
describe_step() {
    case $1 in
    make)
        printf 'out.exe:\n\tsh step.sh\n-include out.d\n' >Makefile
        run="make"
        ;;
    ninja)
        printf '%s\n' 'rule link' ' command = sh step.sh' ' depfile = out.d' ' deps = gcc' 'build out.exe: link' >build.ninja
        run=ninja
        ;;
    *)
        printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(step NONE)' \
            'add_custom_command(OUTPUT out.exe COMMAND sh step.sh DEPFILE out.d)' \
            'add_custom_target(step ALL DEPENDS out.exe)' >CMakeLists.txt
        quietly cmake -G "$1" .
        run="cmake --build ."
        ;;
    esac
}

# A response file, an object in the wrong case and a library along LIB, each with the odd part in its name.
odd_names() {
    enter_demo
    describe_step "$1"
    export ODD="$2"
    mkdir Libs
    mv a.obj "./Ob${ODD}j.obj"
    lib b +b
    mv b.lib "Libs/li${ODD}b.lib"
    printf '"OB%sJ",out,nul,"LI%sB";\r\n' "$ODD" "$ODD" >"re${ODD}sp"
    # shellcheck disable=SC2016 # for step.sh to expand
    echo 'LIB="nowhere;libs" link "@re${ODD}sp" --dependency-file=out.d' >step.sh
    follows out.exe "Ob${ODD}j.obj" "Libs/li${ODD}b.lib" "re${ODD}sp"
    cmp want.exe out.exe

    mv "Libs/li${ODD}b.lib" .
    rebuilds out.exe yes "after a library has moved"
}

example() {
    cd "$(mktemp -d "$work/an example.XXXXXX")"
    cp "$top"/docs/example/* .
    if [ "$1" = make ]; then
        run="make" output=.
    else
        run="cmake --build out" output=out
        quietly cmake -G "$1" -B out
    fi
    follows $output/hello.exe main.asm print.asm
    cd $output
    [ -s hello.map ] || fail "$run wrote no map"
    quietly timeout 60 "$top/tests/support/dosbox.sh" hello
    printf 'Hello, DOS.\r\n' | cmp - PRINTED
}

# usage: manual_shows LANGUAGE FILE
manual_shows() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$top/docs/build-systems.md" | diff - "$top/docs/example/$2"
}

manual_shows make Makefile
manual_shows cmake CMakeLists.txt
for system in make Ninja 'Unix Makefiles'; do example "$system"; done
for odd in '' ' ' '#' '$' % : é '*' '?' '[1]' "'" '&'; do odd_names make "$odd"; done
for odd in '' ' ' '#' '$' % : é; do odd_names ninja "$odd"; done
for odd in '' ' ' % é; do odd_names Ninja "$odd"; done
for odd in '' ' ' '#' '$' é; do odd_names 'Unix Makefiles' "$odd"; done
echo "make, Ninja and CMake follow the dependency files."
