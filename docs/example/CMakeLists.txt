cmake_minimum_required(VERSION 3.21)
set(CMAKE_ASM_NASM_OBJECT_FORMAT obj)
project(hello ASM_NASM)
find_program(MZLINK mzlink REQUIRED)

add_library(objects OBJECT main.asm print.asm)

add_custom_command(
  OUTPUT hello.exe hello.map
  COMMAND ${MZLINK} -o hello.exe $<TARGET_OBJECTS:objects> --map --dependency-file=hello.d
  DEPENDS objects $<TARGET_OBJECTS:objects>
  DEPFILE hello.d
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(program ALL DEPENDS hello.exe)
