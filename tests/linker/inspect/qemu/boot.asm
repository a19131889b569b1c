; A floppy that stands in for DOS: it loads count.com at 2000:0100 and starts it.
        org     7C00h
        mov     ax, 2000h
        mov     ds, ax
        mov     es, ax
        mov     ss, ax
        xor     sp, sp
        mov     ax, 0211h               ; read the rest of the first track from the drive in DL
        mov     bx, 100h
        mov     cx, 2
        mov     dh, 0
        int     13h
        jmp     2000h:100h

        times   510 - ($ - $$) db 0
        dw      0AA55h
        incbin  "count.com"
        times   1474560 - ($ - $$) db 0
