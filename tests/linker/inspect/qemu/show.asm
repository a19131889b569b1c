; Prints the character in AL.
        global  show

        segment _TEXT class=CODE
show:   mov     ah, 0Eh
        mov     bx, 7
        int     10h
        ret
