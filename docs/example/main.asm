; Prints a line with a routine from a library.
        extern  print

        segment MAIN_TEXT class=CODE
..start:
        mov     ax, _DATA
        mov     ds, ax
        mov     dx, greeting
        call    far print
        mov     ax, 4C00h
        int     21h

        segment _DATA class=DATA
greeting:
        db      "Hello, DOS.", 13, 10, "$"

        segment STACK stack class=STACK align=16
        resb    512
