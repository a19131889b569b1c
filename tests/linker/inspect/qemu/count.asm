; Prints the digits 1 to 9 through the BIOS, and halts.
        global  main, digit
        extern  show
        group   DGROUP _TEXT _DATA

        segment _TEXT class=CODE
        resb    100h
..start:
main:   inc     byte [digit]
        mov     al, [digit]
        call    show
        cmp     byte [digit], '9'
        jb      main
.halt:  hlt
        jmp     .halt

        segment _DATA class=DATA
digit:  db      '0'
