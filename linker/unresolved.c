/* Tells the user about symbols: those that nothing defines, and those that --trace-symbol names. */
#include "linker/fixup.h"
#include "linker/hints.h"
#include "linker/passes.h"
#include "linker/places.h"
#include "linker/references.h"
#include "linker/support/input.h"

enum { REFERENCES_SHOWN = 3 };

/* Gives the place, and in `*where` the rest of a sentence that says what is referred to. */
static const char *describe_reference(Linker *lk, const Reference *reference, const char **where)
{
    locate_reference(lk, reference);
    const char *module = module_text(lk, reference->module);
    if (!reference->piece) {
        *where = "in its list of externals";
        return module;
    }
    const char *place = source_place(lk, reference->piece, reference->offset);
    const char *offset = offset_text(lk, reference->piece, reference->offset);
    *where = strcmp(place, module) == 0 ? format_string(lk->arena, "at %s", offset)
                                        : format_string(lk->arena, "at %s in %s", offset, module);
    return place;
}

static void report_one(Linker *lk, const Symbol *symbol, Hints *hints)
{
    References references = references_to(lk, symbol);
    Diagnostic *d = report(lk->cx, MSG_UNRESOLVED, module_text(lk, symbol->module), "unresolved external '%s'",
                           symbol_text(lk, symbol));
    size_t shown = lk->cx->show_all_messages ? references.count : MIN(references.count, REFERENCES_SHOWN);

    for (size_t i = 0; i < shown; i++) {
        const char *where = NULL;
        const char *place = describe_reference(lk, &references.items[i], &where);
        add_note(lk->cx, d, place, "referred to %s", where);
    }
    if (shown < references.count)
        add_note(lk->cx, d, NULL, "and by %zu more module%s", references.count - shown,
                 references.count - shown == 1 ? "" : "s");
    if (references.count == 0)
        add_note(lk->cx, d, NULL, "an alias stands for it");
    if (!add_hint(hints, d, symbol) && references.count == 1 && !references.items[0].piece)
        add_note(lk->cx, d, NULL,
                 references.items[0].module->file->is_searched
                     ? "if the library never uses the name, as with Borland's, 'tlink' will link it"
                     : "if the module never uses the name, remove its EXTRN");
}

/* Gives false for an undefined name that stands for another, since it is the other that gets reported. */
static bool mark_use(const FixupReader *reader, const OmfReference *reference, bool *is_used)
{
    const Symbol *symbols[] = {datum_symbol(reader, reference->target), datum_symbol(reader, reference->frame)};
    bool is_plain = true;

    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i] && symbols[i]->kind == SYMBOL_UNDEFINED) {
            is_used[symbols[i]->name.number] = true;
            is_plain &= !symbols[i]->is_substituted;
        }
    }
    return is_plain;
}

/* Borland's floating-point libraries declare a name that nothing defines, and never use it. */
static void forget_unused_externals(Linker *lk)
{
    bool *is_used = NEW_ARRAY(lk->arena, bool, lk->symbols.count);
    bool all_plain = true;
    size_t kept = 0;

    for (size_t m = 0; m < lk->modules.count; m++) {
        const Module *module = lk->modules.items[m];
        FixupReader reader = read_fixups(lk, module);
        OmfReference start;
        for (size_t b = 0; b < module->blocks.count; b++) {
            const Block *block = &module->blocks.items[b];
            for (OmfFixup fixup; block->piece->is_live && next_fixup(&reader, block, &fixup);)
                all_plain &= mark_use(&reader, &fixup.reference, is_used);
        }
        if (read_start_address(&reader, &start))
            all_plain &= mark_use(&reader, &start, is_used);
    }
    for (size_t i = 0; i < lk->wanted.count; i++)
        if (!all_plain || is_used[lk->wanted.items[i]->name.number])
            lk->wanted.items[kept++] = lk->wanted.items[i];
    lk->wanted.count = kept;
}

/* Once for each module. An import that is needed has its say with the unresolved name. */
static void report_unused_imports(Linker *lk)
{
    const Module *reported = NULL;

    for (size_t i = 0; i < lk->imports.count && lk->cx->counts[MSG_UNRESOLVED] == 0; i++) {
        const Import *import = &lk->imports.items[i];
        if (import->module != reported && !count_if_hidden(lk->cx, MSG_UNUSED_IMPORT))
            report(lk->cx, MSG_UNUSED_IMPORT, module_text(lk, import->module),
                   "imports '%s' from the Windows or OS/2 library '%s', which a DOS program cannot load",
                   escaped_string(lk->arena, import->name), escaped_string(lk->arena, import->library));
        reported = import->module;
    }
}

void report_unresolved(Linker *lk)
{
    if (lk->options->allow_unused_externals && unresolved_symbols(lk).count > 0)
        forget_unused_externals(lk);
    SymbolSpan symbols = unresolved_symbols(lk);
    Hints *hints = symbols.count ? gather_hints(lk) : NULL;

    for (size_t i = 0; i < symbols.count; i++)
        if (!count_if_hidden(lk->cx, MSG_UNRESOLVED))
            report_one(lk, symbols.items[i], hints);
    report_unused_imports(lk);
}

static void trace_symbol(Linker *lk, Buffer *out, const Symbol *symbol)
{
    References references = references_to(lk, symbol);
    const char *name = symbol_text(lk, symbol);
    const char *definer = symbol->module ? module_text(lk, symbol->module) : lk->cx->program;

    if (symbol->kind == SYMBOL_ABSOLUTE)
        put_format(out, "%s: defines '%s' as the absolute value %04Xh\n", definer, name, symbol->offset);
    else if (symbol->kind == SYMBOL_DEFINED && !symbol->piece->is_live)
        put_format(out, "%s: defines '%s', which is dropped as unreferenced\n", definer, name);
    else if (symbol->kind == SYMBOL_DEFINED)
        put_format(out, "%s: defines '%s' in segment '%s', at address %05Xh\n", definer, name,
                   name_text(lk, symbol->piece->segment->name), symbol_address(symbol));
    for (size_t i = 0; i < references.count; i++) {
        const char *where = NULL;
        const char *place = describe_reference(lk, &references.items[i], &where);
        put_format(out, "%s: refers to '%s' %s\n", place, name, where);
    }
}

void trace_symbols(Linker *lk)
{
    Buffer text = {.arena = lk->arena};
    Buffer out = {.arena = lk->arena};

    for (size_t i = 0; i < lk->options->traced_symbols.count; i++) {
        Bytes name = bytes_of(lk->options->traced_symbols.items[i]);
        const Symbol *symbol = names_find(&lk->symbols, name);
        if (symbol && symbol->kind != SYMBOL_NONE)
            trace_symbol(lk, &text, symbol);
        else
            put_format(&text, "%s: no module defines or refers to '%s'\n", lk->cx->program,
                       escaped_string(lk->arena, name));
    }
    Bytes rest = buffer_bytes(&text);
    for (Bytes line; next_line(&rest, &line); put_byte(&out, '\n'))
        put_escaped(&out, line);
    print(lk->cx, buffer_bytes(&out));
}
