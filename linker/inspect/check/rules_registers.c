/* The clobbered-register finding: which registers a compiler's call expects kept, and whether they are. */
#include "linker/inspect/check/rules.h"

#include "linker/inspect/check/walk.h"

enum { USE_REACH = 96 };

static bool call_ends_value(Checker *ck, const Instruction *call, Register reg)
{
    const Instruction *entry = instruction_at(&ck->code, call->target);
    if (!entry || !entry->procedure || !entry->procedure->summary.exit_count)
        return reg <= BX;
    const Summary *callee = &entry->procedure->summary;
    return reg > BX ? (callee->changed & BIT(reg)) != 0 : reg == AX || !is_entry_value(callee->registers[reg], reg);
}

static void add_once(const Instruction **list, unsigned *count, const Instruction *instruction)
{
    for (unsigned i = 0; i < *count; i++)
        if (list[i] == instruction)
            return;
    if (instruction && *count < USE_REACH)
        list[(*count)++] = instruction;
}

const Instruction *next_use(Checker *ck, const Instruction *call, Register reg)
{
    const Instruction *reached[USE_REACH];
    const Instruction *exit = NULL;
    unsigned count = 0;
    add_once(reached, &count, instruction_after(&ck->code, call));
    for (unsigned i = 0; i < count; i++) {
        const Instruction *at = reached[i];
        if (at->reads & BIT(reg))
            return at;
        if (at->operation == OP_RETURN)
            exit = at;
        if (at->operation == OP_RETURN || at->operation == OP_INTERRUPT || (at->writes & BIT(reg)) ||
            (at->operation == OP_CALL && call_ends_value(ck, at, reg)))
            continue;
        if (at->operation == OP_JUMP || at->operation == OP_BRANCH)
            add_once(reached, &count, instruction_at(&ck->code, at->target));
        if (at->operation != OP_JUMP)
            add_once(reached, &count, instruction_after(&ck->code, at));
    }
    return exit;
}

/* The high word of a long result is copied, compared or carried into. It does not begin a sum or a count. */
static bool is_used_as_own_number(const Instruction *use)
{
    return use->operation == OP_ADD || use->operation == OP_SUBTRACT;
}

/* Nor is it made by setting one byte, or from an offset, as is done for a DOS function. */
static bool is_set_as_scratch(Checker *ck, const Summary *callee)
{
    const Instruction *setter = instruction_at(&ck->code, callee->changed_at[DX]);
    return setter && setter->first.reg == DX &&
           (setter->first.kind == IN_LOW_BYTE ||
            (setter->second.kind == IMMEDIATE && setter->second.reference && is_offset(setter->second.reference)));
}

/* Without a coprocessor, a double comes back in AX, BX, CX and DX. */
static bool may_return_double(const Summary *callee)
{
    for (Register reg = AX; reg <= BX; reg++)
        if (is_entry_value(callee->registers[reg], reg))
            return false;
    return true;
}

/* Watcom's convention keeps every register that carries no argument or result, and a pragma can change any of that.
 * So only the caller's code can show what it expects. */
static bool watcom_relies_on(Checker *ck, const Call *call, Register reg)
{
    const Summary *callee = &call->callee->summary;

    const Instruction *use = next_use(ck, call->at, reg);
    bool is_untouched = call->untouched & BIT(reg);
    if (!use || (is_untouched && (call->saved & BIT(reg))))
        return false;

    if (use->operation == OP_RETURN) {
        bool may_be_passed_on =
            reg <= BX && ((callee->reads & BIT(reg)) || call->callee->entry->compiler || may_return_double(callee));
        return is_untouched && reg != DX && !may_be_passed_on;
    }
    if (reg == DX)
        return !(callee->reads & BIT(DX)) && (is_used_as_own_number(use) || is_set_as_scratch(ck, callee)) &&
               !call->callee->entry->compiler;
    if (reg <= BX && may_return_double(callee))
        return is_used_as_own_number(use) && !call->callee->entry->compiler;
    return reg <= BX || !(callee->reads & BIT(reg));
}

static Registers clobbered_registers(Checker *ck, const Call *call)
{
    Registers changed = call->callee->summary.changed;
    Registers kept = BIT(SI) | BIT(DI) | BIT(BP);
    if (call->at->compiler == BY_MICROSOFT_C)
        return changed & (kept | BIT(DS));

    Bytes name = callee_name(&ck->code, call->at);
    if (!name.size || bytes_start_with(name, bytes_of("__")))
        return 0; /* each of the compiler's own routines has its own convention */
    bool uses_registers = takes_registers(name);
    Registers clobbered = producer_at(&ck->code, call->at->at)->far_data ? 0 : changed & BIT(DS);
    Registers candidates = changed & (kept | (uses_registers ? BIT(BX) | BIT(CX) | BIT(DX) : 0));
    for (Register reg = CX; reg <= DI; reg++)
        if ((candidates & BIT(reg)) && watcom_relies_on(ck, call, reg))
            clobbered |= BIT(reg);
    return clobbered;
}

static const char *register_list(Checker *ck, Registers registers, unsigned word)
{
    Buffer text = {.arena = ck->arena};
    for (Registers left = registers; left; left &= left - 1) {
        if (left != registers)
            put_string(&text, left & (left - 1) ? ", " : " and ");
        put_string(&text, register_text((Register)__builtin_ctz(left), word));
    }
    return buffer_string(&text);
}

void check_registers(Checker *ck, const Call *call)
{
    if (!call->at->compiler || (call->callee->reported & BIT(CLOBBERED_REGISTER)))
        return;
    Registers clobbered = clobbered_registers(ck, call);
    if (!clobbered || !is_news(call, CLOBBERED_REGISTER))
        return;

    const char *list = register_list(ck, clobbered, call->at->word);
    Diagnostic *finding =
        report_finding(ck, CLOBBERED_REGISTER, call->at->target, "%s changes %s, which its %s caller %s expects kept",
                       callee_text(ck, call), list, call->at->compiler == BY_WATCOM_C ? "Watcom C" : "Microsoft C",
                       caller_text(ck, call));
    note_instruction(ck, finding, "the call is", call->at->at);
    for (Register reg = AX; reg < REGISTER_COUNT; reg++)
        if (clobbered & BIT(reg))
            note_instruction(ck, finding,
                             format_string(ck->arena, "%s is last set", register_text(reg, call->at->word)),
                             call->callee->summary.changed_at[reg]);
    note_fix(ck, finding, "push %s on entry, and pop %s before every return", list,
             clobbered & (clobbered - 1) ? "them in the reverse order" : "it");
}
