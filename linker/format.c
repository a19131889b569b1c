/* Chooses between an EXE and a flat file, and says what the program lacks for that. */
#include "linker/emit.h"
#include "linker/libraries.h"
#include "linker/passes.h"
#include "linker/places.h"
#include "linker/support/paths.h"
#include "mz/flat.h"

static bool has_com_shape(const Linker *lk)
{
    MzImage image = root_image(lk);
    return mz_flat_origin(&image) == MZ_COM_ORIGIN && !lk->stack && !lk->options->stack_size &&
           image.relocation_count == 0;
}

static Diagnostic *refuse_at(Linker *lk, uint32_t address, const char *what, const char *why)
{
    const Piece *piece = piece_at(lk, address);
    uint32_t offset = piece ? address - (uint32_t)piece->data_address : 0;

    return report(lk->cx, MSG_NOT_FLAT, piece ? source_place(lk, piece, offset) : NULL, "%s at %s %s", what,
                  piece ? offset_text(lk, piece, offset) : format_string(lk->arena, "address %05Xh", address), why);
}

static void refuse_stack(Linker *lk)
{
    if (lk->stack)
        report(
            lk->cx, MSG_NOT_FLAT, module_text(lk, lk->stack->pieces->module),
            "a COM or binary file cannot have a stack segment: remove '%s' (or '.stack'), since DOS sets the stack up",
            name_text(lk, lk->stack->name));
    else
        report(lk->cx, MSG_NOT_FLAT, NULL, "a COM or binary file has no header to give a stack in: leave out /STACK");
}

static const char *origin_advice(const Linker *lk)
{
    if (lk->entry_module && lk->entry_module->number > 0)
        return format_string(lk->arena, "name %s first, and put ORG 100h (in NASM, RESB 100h) before its start",
                             lk->entry_module->file->path);
    return "put ORG 100h (in NASM, RESB 100h) before the first instruction of the first module, and start there";
}

static void check_flat(Linker *lk)
{
    MzImage image = root_image(lk);
    uint32_t origin = flat_origin(lk);

    if (!lk->entry_module)
        image.entry = (MzAddress){(uint16_t)origin, 0};
    MzFlatVerdict verdict = mz_check_flat(&image, origin);
    switch (verdict.fault) {
    case MZ_FLAT_OK:
        break;
    case MZ_FLAT_HAS_STACK:
        refuse_stack(lk);
        break;
    case MZ_FLAT_WRONG_ENTRY:
        add_note(lk->cx,
                 report(lk->cx, MSG_NOT_FLAT, module_text(lk, lk->entry_module),
                        "the start address is %04X:%04X, but a COM file starts at 0000:0100%s", lk->entry.segment,
                        lk->entry.offset, origin ? "" : " and a binary file at 0000:0000"),
                 NULL, "%s", origin_advice(lk));
        break;
    case MZ_FLAT_HAS_RELOCATION:
        add_note(
            lk->cx,
            refuse_at(lk, verdict.address, "the segment address", "needs a relocation, which only an EXE can have"),
            NULL, "take segment values from CS, not from SEG, @data or a segment's name, and make calls near");
        break;
    case MZ_FLAT_LOSES_DATA:
        add_note(lk->cx,
                 refuse_at(lk, verdict.address, "the code or data", "lies below 100h, and a COM file would lose it"),
                 NULL, "%s", origin_advice(lk));
        break;
    case MZ_FLAT_TOO_LARGE:
        note_largest_pieces(lk,
                            report(lk->cx, MSG_NOT_FLAT, NULL,
                                   "the COM file would be %u bytes, past the limit of %d that DOS can load",
                                   image.size - origin, MZ_COM_MAX_END - MZ_COM_ORIGIN),
                            NULL, NULL);
        break;
    }
}

static void warn_of_no_stack(Linker *lk)
{
    Diagnostic *d = report(lk->cx, MSG_NO_STACK, lk->options->program_name, "no stack segment");

    if (has_com_shape(lk))
        add_note(lk->cx, d, NULL, "the program has a COM file's shape: link with /TINY, or name the output .com");
    else if (has_extension(lk->options->program_name, ".com"))
        add_note(lk->cx, d, NULL,
                 "in spite of its name, the program is an EXE; /TINY makes a COM file, or says what is in the way");
    else if (!lk->entry_module && lk->images[0].relocations.count == 0)
        add_note(lk->cx, d, NULL,
                 "for a driver or other plain binary, link with /TINY; for a program, add '.stack 1024'");
    else
        add_note(lk->cx, d, NULL,
                 "add '.stack 1024' (in NASM, 'segment stack stack' and 'resb 1024'), or link with /STACK:1024");
}

static void check_exe(Linker *lk)
{
    /* The stack and the start are usually in whatever is missing. */
    if (lk->cx->counts[MSG_UNRESOLVED] > 0 && !lk->options->write_despite_errors && !lk->entry_module && !lk->stack &&
        first_missing_library(lk))
        return;
    if (!lk->stack && !lk->options->stack_size)
        warn_of_no_stack(lk);
    if (lk->entry_module)
        return;
    if (lk->padded_text && lk->padded_text->frame == 0)
        lk->entry.offset = MZ_PARAGRAPH;
    report(lk->cx, MSG_NO_START, lk->options->program_name,
           "no start address, so execution starts at the first byte; write 'END label' (in NASM, '..start:')");
}

void choose_format(Linker *lk)
{
    const Options *options = lk->options;

    lk->is_flat = options->flat || (has_extension(options->program_name, ".com") && has_com_shape(lk));
    if (!lk->is_flat) {
        check_exe(lk);
        return;
    }
    check_flat(lk);
    if (options->exepack || options->codeview)
        report(lk->cx, MSG_OPTION_IGNORED, NULL, "%s is ignored for a COM or binary file",
               options->exepack ? "/EXEPACK" : "/CODEVIEW");
}
