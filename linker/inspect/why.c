/* `mzinspect why`: the chain of references that pulled a symbol or a library module in. */
#include "linker/inspect/commands.h"

typedef struct {
    Answer *answer;
    Map *map;
    bool *is_explained; /* by module; also ends a circle in a damaged map */
} Inquiry;

/* Goes on from a line that ends in the module's name. */
static void say_step(Answer *a, const MapModule *module)
{
    Bytes by = module->taken_by ? name_bytes(&module->taken_by->name) : bytes_of("(linker)");

    if (module->taken_for.size)
        say(a, "  which was taken for %.*s, wanted by %.*s", SHOWN(module->taken_for), SHOWN(by));
    else if (module->searched)
        say(a, "  which was taken since the extended dictionary lists it under %.*s", SHOWN(by));
    else if (!bytes_equal(name_bytes(&module->name), bytes_of("(linker)")))
        say(a, "  which is named in the link command");
}

static void add_chain(Inquiry *q, const MapModule *module)
{
    open_json(q->answer, "chain", '[');
    for (; module; module = module->taken_by) {
        say_step(q->answer, module);
        add_json_object(q->answer,
                        FIELDS({"module", NULL, module_cell(module)}, {"searched", NULL, flag_cell(module->searched)},
                               {"for", NULL, optional_cell(module->taken_for)},
                               {"from", NULL, module_cell(module->taken_by)}));
        if (q->is_explained[module->name.number])
            break;
        q->is_explained[module->name.number] = true;
    }
    close_json(q->answer, ']');
}

static void open_match(Answer *a, const char *kind, Bytes name, const MapModule *module)
{
    start_paragraph(a);
    open_json(a, NULL, '{');
    add_json_fields(a, FIELDS({"kind", NULL, word_cell(kind)}, {"name", NULL, text_cell(name)},
                              {"module", NULL, module_cell(module)}));
}

static void explain_symbol(Inquiry *q, const MapSymbol *symbol)
{
    Answer *a = q->answer;
    Bytes home = symbol->module ? name_bytes(&symbol->module->name) : bytes_of("a module that the map does not name");

    open_match(a, "symbol", symbol->name, symbol->module);
    say(a, "%.*s is defined in %.*s", SHOWN(symbol->name), SHOWN(home));
    add_chain(q, symbol->module);
    start_table(a, "referrers", NULL, SIZE_MAX);
    for (size_t i = 0; i < symbol->referrers.count; i++)
        add_row(a, FIELDS({"module", "Referred to from", module_cell(symbol->referrers.items[i])}));
    end_table(a);
    if (symbol->referrers.count == 0)
        say(a, "No other module refers to %.*s", SHOWN(symbol->name));
    close_json(a, '}');
}

static size_t explain_modules(Inquiry *q, Bytes typed)
{
    size_t matches = 0;

    for (uint32_t i = 0; i < q->map->modules.count; i++) {
        const MapModule *module = names_entry(&q->map->modules, i);
        Bytes name = name_bytes(&module->name);
        if (!bytes_equal_folded(typed, name) && !names_file(typed, module->source) && !names_file(typed, module->file))
            continue;
        open_match(q->answer, "module", name, module);
        say(q->answer, "%u bytes come from %.*s", module->size, SHOWN(name));
        add_chain(q, module);
        close_json(q->answer, '}');
        matches++;
    }
    return matches;
}

static size_t explain_dropped(Inquiry *q, Bytes typed)
{
    size_t matches = 0;

    for (size_t i = 0; i < q->map->dropped.count; i++) {
        const MapDropped *dropped = q->map->dropped.items[i];
        for (size_t k = 0; k < dropped->symbols.count; k++) {
            Bytes name = dropped->symbols.items[k];
            bool has_underscore = bytes_start_with(name, bytes_of("_"));
            if (!bytes_equal_folded(typed, name) && !bytes_equal_folded(typed, bytes_after(name, has_underscore)))
                continue;
            open_match(q->answer, "dropped", name, dropped->module);
            say(q->answer, "%.*s of %.*s was dropped, since nothing that is kept refers to it", SHOWN(name),
                SHOWN(name_bytes(&dropped->module->name)));
            close_json(q->answer, '}');
            matches++;
        }
    }
    return matches;
}

int inspect_why(const Request *request)
{
    Context *cx = request->cx;
    Map *map = read_map(cx, request->operands.items[0]);
    Bytes typed = bytes_of(escaped_string(cx->arena, bytes_of(request->operands.items[1])));

    if (map_lack(map, NEED_REFERENCES))
        FATAL(cx, MSG_MAP_LACKS, map->path, "%s", map_lack(map, NEED_REFERENCES));
    Answer a = start_map_answer(request, map);
    Inquiry q = {&a, map, NEW_ARRAY(cx->arena, bool, map->modules.count)};
    const MapSymbol *symbol = map_symbol_named(map, typed);

    open_json(&a, "matches", '[');
    if (symbol)
        explain_symbol(&q, symbol);
    bool is_found = symbol || explain_modules(&q, typed) + explain_dropped(&q, typed) > 0;
    close_json(&a, ']');
    if (!is_found)
        add_answer_note(&a, format_string(cx->arena, "the map has no symbol or module '%.*s'", SHOWN(typed)));
    finish_answer(&a);
    return is_found ? STATUS_OK : STATUS_NO;
}
