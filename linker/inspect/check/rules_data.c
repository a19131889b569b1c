/* The data-frame finding: an offset that counts from one frame is used with another, or cannot reach at all. */
#include "linker/inspect/check/rules.h"

#include "linker/places.h"

typedef struct {
    Checker *ck;
    bool *reported_symbols, *reported_pieces;
    const Module **far_user; /* by symbol: the last module seen to take its segment */
} DataCheck;

static const Symbol *variable_of(const Checker *ck, const Reference *reference)
{
    if (reference->symbol)
        return reference->symbol;
    return symbol_at(&ck->code, reference->target);
}

static bool is_new_variable(DataCheck *check, const Reference *reference)
{
    const Symbol *symbol = variable_of(check->ck, reference);
    bool *reported =
        symbol ? &check->reported_symbols[symbol->name.number] : &check->reported_pieces[reference->piece->number];
    bool is_new = !*reported;
    *reported = true;
    return is_new;
}

static const char *frame_text(Checker *ck, int32_t frame)
{
    return frame == ck->code.dgroup ? "DGROUP" : format_string(ck->arena, "frame %04Xh", (unsigned)frame & 0xFFFF);
}

static void report_data_models(Checker *ck, const Reference *reference, const char *variable)
{
    const Module *owner = reference->symbol ? reference->symbol->module : NULL;
    const Producer *user = producer_of(&ck->code, reference->home->module);
    const Producer *provider = producer_of(&ck->code, owner);
    if (!user->model || !provider->model || user->far_data || !provider->far_data)
        return;
    Diagnostic *finding =
        report_finding(ck, MEMORY_MODEL, reference->at, "%s is far in the %s model, and near in the %s", variable,
                       provider->model, user->model);
    note_models(ck, finding, reference->home->module, owner);
    note_fix(ck, finding, "compile both for one model, or say near or far in the declaration that both use");
}

/* The instruction that holds the fixup, if a walk reached it. */
static Position user_of(const Checker *ck, const Reference *reference)
{
    enum { LONGEST_LEAD = 8 };
    for (Position back = 1; back <= LONGEST_LEAD && back < reference->at; back++) {
        const Instruction *at = ck->code.cells[reference->at - back].instruction;
        if (at && at->is_reached && (at->first.reference == reference || at->second.reference == reference))
            return at->at;
    }
    return NOWHERE;
}

static void report_frame(DataCheck *check, const Reference *reference, int32_t assumed)
{
    Checker *ck = check->ck;
    Linker *lk = ck->code.lk;
    if (!is_new_variable(check, reference))
        return;
    const Symbol *symbol = variable_of(ck, reference);
    const Segment *segment = reference->piece->segment;
    const char *variable = symbol ? format_string(ck->arena, "'%s'", symbol_text(lk, symbol)) : "a variable";
    const char *frame = frame_text(ck, assumed);
    bool is_member = segment->group && segment->group->frame == assumed;

    Diagnostic *finding = report_finding(
        ck, DATA_FRAME, reference->at, "%s addresses %s through %s, but %s segment %s", owner_text(ck, reference->at),
        variable, frame, is_member ? "its offset counts from" : "it lies in", name_text(lk, segment->name));
    note_instruction(ck, finding, "the reference is", user_of(ck, reference));
    if (symbol && symbol->module)
        add_note(lk->cx, finding, module_text(lk, symbol->module), "%s is defined here", variable);
    if (is_member)
        note_fix(ck, finding, "name the segment in a GROUP directive for %s, in each module that has a part of it",
                 frame);
    else
        note_fix(ck, finding, "define it in %s, or declare it far and load its segment before using it", frame);
    report_data_models(ck, reference, variable);
}

static bool is_near_reference(const Reference *reference)
{
    return is_offset(reference) && !reference->self_relative && reference->piece && reference->frame != NO_FRAME;
}

static bool is_out_of_reach(const Reference *reference)
{
    int64_t offset = reference->address - (int64_t)reference->frame * 16;
    return offset < 0 || (offset > SEGMENT_LIMIT && reference->location < OMF_OFFSET32);
}

/* Near-data C has only DS, so it cannot mean an offset in another frame unless it takes that segment too. */
static bool lacks_segment(const DataCheck *check, const Reference *reference)
{
    const Code *code = &check->ck->code;
    const Producer *producer = producer_of(code, reference->home->module);
    const Symbol *symbol = reference->symbol;
    if (!producer->model || producer->far_data || !symbol || symbol->module == reference->home->module)
        return false;
    const Instruction *entry = code->cells[reference->target].instruction;
    bool is_procedure = entry && entry->procedure;
    return code->dgroup != NO_FRAME && reference->frame != code->dgroup && !is_procedure &&
           reference->piece->segment != reference->home->segment &&
           check->far_user[symbol->name.number] != reference->home->module;
}

/* References are in the order of their modules. */
static void check_fixups(DataCheck *check)
{
    const Code *code = &check->ck->code;
    const Reference *all = code->references.items;
    for (size_t start = 0, end = 0; start < code->references.count; start = end) {
        for (; end < code->references.count && all[end].home->module == all[start].home->module; end++)
            if (all[end].symbol && !is_offset(&all[end]))
                check->far_user[all[end].symbol->name.number] = all[end].home->module;

        for (size_t i = start; i < end; i++) {
            if (!is_near_reference(&all[i]) || all[i].piece->segment->class->is_code)
                continue;
            if (is_out_of_reach(&all[i]))
                report_frame(check, &all[i], all[i].frame);
            else if (lacks_segment(check, &all[i]))
                report_frame(check, &all[i], code->dgroup);
        }
    }
}

static int32_t frame_used(const Code *code, const Access *access)
{
    const Producer *producer = producer_at(code, access->at->at);
    if (access->segment.kind == FRAME)
        return access->segment.number;
    if (producer->compiler == BY_WATCOM_C && is_entry_value(access->segment, SS))
        return code->dgroup;
    if (!is_entry_value(access->segment, DS))
        return NO_FRAME;
    if (producer->compiler == BY_MICROSOFT_C || (producer->compiler && !producer->far_data))
        return access->operand->reference->symbol ? code->dgroup
                                                  : NO_FRAME; /* its own data may be in a named segment */
    return access->procedure->has_data_frame ? access->procedure->data_frame : NO_FRAME;
}

static void check_access(DataCheck *check, const Access *access)
{
    const Code *code = &check->ck->code;
    const Reference *reference = access->operand->reference;
    if (!is_near_reference(reference) || !access->procedure->is_trusted)
        return;
    int32_t frame = frame_used(code, access);
    if (is_out_of_reach(reference))
        report_frame(check, reference, reference->frame);
    else if (frame != NO_FRAME && frame != reference->frame && !reference->piece->segment->overlay)
        report_frame(check, reference, frame);
}

void check_data_frames(Checker *ck)
{
    const Linker *lk = ck->code.lk;
    DataCheck check = {ck, NEW_ARRAY(ck->arena, bool, lk->symbols.count + 1),
                       NEW_ARRAY(ck->arena, bool, lk->piece_count + 1),
                       NEW_ARRAY(ck->arena, const Module *, lk->symbols.count + 1)};
    check_fixups(&check);
    for (size_t i = 0; i < ck->accesses.count; i++)
        check_access(&check, &ck->accesses.items[i]);
}
