; The unpacker of /EXEPACK programs. docs/exepack.md describes the container; exepack_unpacker.c holds these bytes.
;
; A pointer's offset stays between 0 and 15, and it is lowered only to bytes of the program. So no segment goes below
; the load segment, and nothing depends on addresses wrapping at 1 MB.

        cpu     8086
        bits    16
        org     16                      ; the block's header comes first

REAL_IP         equ 0
REAL_CS         equ 2
BLOCK_SIZE      equ 6
REAL_SP         equ 8
REAL_SS         equ 10
PARAGRAPHS      equ 12

FILL            equ 0B0h
COPY            equ 0B2h
FINAL           equ 1
PADDING         equ 0FFh
LONGEST_STEP    equ 8000h
LEAST_GAIN      equ 64

; Lowers a pointer by CX bytes, then aims it at the last of them for a backward string instruction. Changes AX.
%macro  step_down 2
        sub     %2, cx
        push    %2
        times 4 sar %2, 1
        mov     ax, %1
        add     ax, %2
        mov     %1, ax
        pop     %2
        and     %2, 15
        add     %2, cx
        dec     %2
%endmacro

; Moves the block to the end of the expanded image, out of the way.
start:  pushf
        push    ax
        push    bx
        push    cx
        push    dx
        push    bp
        push    es
        mov     bp, es
        add     bp, 10h                 ; BP is the load segment throughout
        push    cs
        pop     ds
        mov     ax, bp
        add     ax, [PARAGRAPHS]
        mov     es, ax
        mov     cx, [BLOCK_SIZE]
        mov     si, cx
        dec     si
        mov     di, si
        std
        rep movsb
        push    es
        mov     ax, expand
        push    ax
        retf
%if 16 + $ - start > LEAST_GAIN
%error the move may overwrite the code that makes it
%endif

; DS:SI is the end of the packed data, and ES:DI the end of the image.
expand: inc     si
        inc     di
.padding:
        call    read_byte
        cmp     al, PADDING
        je      .padding
.record:
        mov     bl, al                  ; BL is the command, DX the count and BH the byte to fill with
        call    read_byte
        mov     dh, al
        call    read_byte
        mov     dl, al
        mov     al, bl
        and     al, ~FINAL
        cmp     al, COPY
        je      .step
        cmp     al, FILL
        jne     corrupt
        call    read_byte
        mov     bh, al
.step:  mov     cx, LONGEST_STEP
        cmp     cx, dx
        jbe     .sized
        mov     cx, dx
.sized: sub     dx, cx
        step_down es, di
        test    bl, COPY ^ FILL
        jz      .fill
        step_down ds, si
        rep movsb
        inc     si
.fill:  mov     al, bh                  ; after a copy, CX is 0
        rep stosb
        inc     di
        test    dx, dx
        jnz     .step
        test    bl, FINAL
        jnz     relocate
        call    read_byte
        jmp     .record

relocate:
        cld
        push    cs
        pop     ds
        mov     si, relocations
        xor     dx, dx                  ; the frame: 0, 1000h ... F000h
.frame: lodsw
        xchg    cx, ax
        jcxz    .next_frame
.entry: lodsw
        mov     di, ax                  ; normalised, so that a word at offset FFFFh does not wrap
        and     di, 15
        times 4 shr ax, 1
        add     ax, dx
        add     ax, bp
        mov     es, ax
        add     [es:di], bp
        loop    .entry
.next_frame:
        add     dh, 10h
        jnc     .frame

; Hands over the registers that DOS gave, with SI and DI as DOS sets them: the program's IP and SP.
        add     [REAL_CS], bp
        add     [REAL_SS], bp
        mov     si, [REAL_IP]
        mov     di, [REAL_SP]
        pop     es
        push    es
        pop     ds
        pop     bp
        pop     dx
        pop     cx
        pop     bx
        pop     ax
        popf
        cli                             ; the program's stack may lie over this code
        mov     ss, [cs:REAL_SS]
        mov     sp, di
        sti                             ; takes effect after the jump
        jmp     far [cs:REAL_IP]

; Lowers DS:SI by one and reads that byte into AL.
read_byte:
        dec     si
        jns     .read
        mov     si, ds
        dec     si
        mov     ds, si
        mov     si, 15
.read:  mov     al, [si]
        ret

; Programs that read the container find the relocations by this ending.
corrupt:
        cld
        push    cs
        pop     ds
        mov     dx, .text
        mov     cx, relocations - .text
        mov     bx, 2
        mov     ah, 40h
        int     21h
        mov     ax, 4CFFh
        int     21h
.text:  db      "Packed file is corrupt"

relocations:
