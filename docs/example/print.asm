; Prints the text at DS:DX, which ends in "$".
        global  print

        segment PRINT_TEXT class=CODE
print:
        mov     ah, 9
        int     21h
        retf
