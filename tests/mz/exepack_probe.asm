; The start of the image that exepack_run_test.c packs. It prints, as words in hexadecimal: the registers it was given
; (in the order of the pushes below, reversed), 1 if A20 is on, and a checksum of its whole image as it lies in memory.
        cpu     8086
        bits    16

paragraphs:
        dw      0                       ; the image's size, which the test fills in
start:  pushf
        push    ax
        push    bx
        push    cx
        push    dx
        push    si
        push    di
        push    bp
        push    ds
        push    es
        push    ss
        mov     ax, sp
        push    ax
        push    cs
        mov     si, 13
.register:
        pop     bx
        call    print_bx
        dec     si
        jnz     .register

; With A20 off, FFFF:0510 is 0000:0500, and changes with it.
        xor     bx, bx
        mov     ds, bx
        mov     ax, 0FFFFh
        mov     es, ax
        mov     al, [es:510h]
        not     byte [500h]
        cmp     al, [es:510h]
        not     byte [500h]
        jne     .wraps
        inc     bx
.wraps: call    print_bx

        mov     dx, cs
        mov     di, [cs:paragraphs]
        xor     bx, bx
.paragraph:
        mov     ds, dx
        xor     si, si
%rep 8
        lodsw
        rol     bx, 1
        add     bx, ax
        adc     bx, di
%endrep
        inc     dx
        dec     di
        jnz     .paragraph
        call    print_bx
        mov     ax, 4C00h
        int     21h

print_bx:
        mov     cx, 0404h
.digit: rol     bx, cl
        mov     al, bl
        and     al, 0Fh
        cmp     al, 10
        sbb     al, 69h
        das
        call    print_al
        dec     ch
        jnz     .digit
        mov     al, ' '
print_al:
        mov     dl, al
        mov     ah, 2
        int     21h
        ret
