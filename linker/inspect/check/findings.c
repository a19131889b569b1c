/* Words findings: the kind and the names on one line, then the evidence and the fix as notes. */
#include "linker/inspect/check/rules.h"

#include "linker/places.h"

static const char *place_of(Checker *ck, Position at)
{
    return source_place(ck->code.lk, piece_of(&ck->code, at), offset_in_piece(&ck->code, at));
}

static const char *position_text(Checker *ck, Position at)
{
    return offset_text(ck->code.lk, piece_of(&ck->code, at), offset_in_piece(&ck->code, at));
}

Diagnostic *report_finding(Checker *ck, FindingKind kind, Position at, const char *format, ...)
{
    static const struct {
        MessageId id;
        const char *name;
    } kinds[] = {
        [CALL_DISTANCE] = {MSG_CALL_DISTANCE, "call-distance"},
        [STACK_CLEANUP] = {MSG_STACK_CLEANUP, "stack-cleanup"},
        [CLOBBERED_REGISTER] = {MSG_CLOBBERED_REGISTER, "clobbered-register"},
        [UNBALANCED_STACK] = {MSG_UNBALANCED_STACK, "unbalanced-stack"},
        [DATA_FRAME] = {MSG_DATA_FRAME, "data-frame"},
        [MEMORY_MODEL] = {MSG_MEMORY_MODEL, "memory-model"},
    };
    if (count_if_hidden(ck->code.lk->cx, kinds[kind].id))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_string_list(ck->arena, format, arguments);
    va_end(arguments);
    return report(ck->code.lk->cx, kinds[kind].id, place_of(ck, at), "[%s] %s", kinds[kind].name, text);
}

bool is_news(const Call *call, FindingKind kind)
{
    bool is_known = call->callee->reported & BIT(kind);
    call->callee->reported |= BIT(kind);
    return !is_known;
}

void note_instruction(Checker *ck, Diagnostic *finding, const char *lead, Position at)
{
    const Instruction *instruction = finding ? instruction_at(&ck->code, at) : NULL;
    if (instruction)
        add_note(ck->code.lk->cx, finding, place_of(ck, at), "%s at %s: %s", lead, position_text(ck, at),
                 instruction_text(&ck->code, instruction));
}

void note_fix(Checker *ck, Diagnostic *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_string_list(ck->arena, format, arguments);
    va_end(arguments);
    add_note(ck->code.lk->cx, finding, NULL, "fix: %s", text);
}

void note_models(Checker *ck, Diagnostic *finding, const Module *user, const Module *provider)
{
    const Module *modules[] = {user, provider};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        const char *model = producer_of(&ck->code, modules[i])->model;
        if (model)
            add_note(ck->code.lk->cx, finding, module_text(ck->code.lk, modules[i]), "compiled for the %s model",
                     model);
    }
}

static const char *quoted(Checker *ck, const Symbol *symbol)
{
    return format_string(ck->arena, "'%s'", symbol_text(ck->code.lk, symbol));
}

const char *callee_text(Checker *ck, const Call *call)
{
    const Reference *reference = call->at->first.reference;
    const Symbol *symbol = reference && reference->symbol ? reference->symbol : symbol_at(&ck->code, call->at->target);
    return symbol ? quoted(ck, symbol)
                  : format_string(ck->arena, "the procedure at %s", position_text(ck, call->at->target));
}

static const char *name_or_place(Checker *ck, Position at, const char *lead)
{
    const Symbol *symbol = nearest_symbol(ck->code.lk, piece_of(&ck->code, at), offset_in_piece(&ck->code, at));
    return symbol ? quoted(ck, symbol) : format_string(ck->arena, "%s %s", lead, position_text(ck, at));
}

const char *owner_text(Checker *ck, Position at)
{
    return name_or_place(ck, at, "the code at");
}

const char *caller_text(Checker *ck, const Call *call)
{
    return name_or_place(ck, call->at->at, "at");
}
