/* Tells the user about symbols: those that nothing defines, and those that --trace-symbol names. */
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
        add_note(lk->cx, d, NULL, "and by %zu more modules", references.count - shown);
    if (references.count == 0)
        add_note(lk->cx, d, NULL, "an alias stands for it");
    add_hint(hints, d, symbol);
}

void report_unresolved(Linker *lk)
{
    SymbolSpan symbols = unresolved_symbols(lk);
    Hints *hints = symbols.count ? gather_hints(lk) : NULL;

    for (size_t i = 0; i < symbols.count; i++)
        if (!count_if_hidden(lk->cx, MSG_UNRESOLVED))
            report_one(lk, symbols.items[i], hints);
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
