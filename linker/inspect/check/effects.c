/* What an ordinary instruction does to the state. */
#include "linker/inspect/check/walk.h"

static Value immediate_value(const Operand *operand, unsigned word)
{
    const Reference *reference = operand->reference;
    if (!reference)
        return value_plus(value_of_kind(CONSTANT), operand->number, word);
    if (reference->location == OMF_BASE && reference->frame != NO_FRAME)
        return (Value){.kind = FRAME, .number = reference->frame};
    if (is_offset(reference) && reference->frame != NO_FRAME)
        return (Value){.kind = ADDRESS, .number = (int32_t)reference->target};
    return value_of_kind(LOADED);
}

static bool is_variable(const Operand *memory)
{
    return memory->reference && memory->reference->target && memory->reg == NO_REGISTER && memory->index == NO_REGISTER;
}

static void write_variable(State *state, const Instruction *instruction, const Operand *memory, Value value)
{
    note_stored(state, value);
    if (is_variable(memory) && is_register(&instruction->second, SP) && is_stack_address(value)) {
        state->sp_variable = memory->reference->target;
        state->saved_sp = value.number;
    } else if (is_variable(memory) && memory->reference->target == state->sp_variable) {
        state->sp_variable = NOWHERE;
    }
}

static Value read_memory(const State *state, const Operand *memory, int32_t skipped, unsigned size)
{
    int32_t offset = 0;
    if (is_variable(memory) && memory->reference->target + (Position)skipped == state->sp_variable)
        return entry_value(SP, state->saved_sp);
    if (!stack_offset(state, memory, &offset)) {
        bool may_be_stack = memory->segment == SS && !memory->reference && memory->reg != NO_REGISTER &&
                            state->registers[memory->reg].kind != AT_ENTRY;
        return value_of_kind(may_be_stack ? UNKNOWN : LOADED);
    }
    offset += skipped;
    bool is_unseen_variable = offset < 0 && is_unwritten(state, offset) && !state->is_doubtful;
    return is_unseen_variable ? value_of_kind(LOADED) : read_stack(state, offset, size);
}

static Value read_operand(const State *state, const Instruction *instruction, const Operand *operand)
{
    switch (operand->kind) {
    case IN_REGISTER:
        return state->registers[operand->reg];
    case IN_MEMORY:
        return read_memory(state, operand, 0, operand->size);
    case IMMEDIATE:
        return immediate_value(operand, instruction->word);
    default:
        return value_of_kind(COMPUTED);
    }
}

static void write_register(State *state, const Instruction *instruction, Register reg, Value value)
{
    value.origin = instruction->at;
    if (reg == SP) {
        state->stack_switched = !is_stack_address(value) && value.kind != ALLOCATED &&
                                (state->stack_switched || !(instruction->reads & BIT(SP)) ||
                                 instruction->operation == OP_EXCHANGE || instruction->operation == OP_POP);
        state->is_doubtful &= !(is_stack_address(value) && is_register(&instruction->second, BP));
        set_stack_pointer(state, value);
    } else {
        state->registers[reg] = value;
        state->intact &= ~BIT(reg);
    }
}

static Value with_byte(Value old, const Operand *operand, Value byte)
{
    bool high_is_known = old.kind == CONSTANT || old.kind == HIGH_BYTE;
    if (operand->kind == IN_HIGH_BYTE && byte.kind == CONSTANT)
        return (Value){.kind = HIGH_BYTE, .number = (byte.number & 0xFF) << 8};
    if (operand->kind == IN_LOW_BYTE && high_is_known)
        return (Value){.kind = HIGH_BYTE, .number = old.number & 0xFF00};
    return value_of_kind(byte.kind == LOADED || byte.kind == UNKNOWN ? byte.kind : COMPUTED);
}

static void write_operand(State *state, const Instruction *instruction, const Operand *operand, Value value)
{
    int32_t offset = 0;
    value.origin = instruction->at;
    if (operand->kind == IN_REGISTER)
        write_register(state, instruction, operand->reg, value);
    else if (operand->kind == IN_LOW_BYTE || operand->kind == IN_HIGH_BYTE)
        write_register(state, instruction, operand->reg, with_byte(state->registers[operand->reg], operand, value));
    else if (operand->kind == IN_MEMORY && stack_offset(state, operand, &offset))
        write_stack(state, offset, operand->size, value);
    else if (operand->kind == IN_MEMORY)
        write_variable(state, instruction, operand, value);
}

/* The result of arithmetic that is not followed. Done to a register's own value at entry, it may yet be undone. */
static Value blurred(Value old, Register reg)
{
    if (old.kind == AT_ENTRY && old.base != (int16_t)reg)
        return value_of_kind(COMPUTED);
    return value_of_kind(value_class(old));
}

static void apply_other(State *state, const Instruction *instruction)
{
    const Operand *first = &instruction->first;
    if (first->kind == IN_MEMORY && first->is_written)
        write_operand(state, instruction, first, blurred(read_operand(state, instruction, first), NO_REGISTER));
    if (first->kind == IN_MEMORY && first->is_written && instruction->second.kind == IN_REGISTER)
        note_stored(state, state->registers[instruction->second.reg]);

    bool is_load = instruction->second.kind == IN_MEMORY && first->kind == IN_REGISTER;
    for (Registers left = instruction->writes; left; left &= left - 1) {
        Register reg = (Register)__builtin_ctz(left);
        Value old = state->registers[reg];
        Value value = value_of_kind(is_load && first->reg == reg ? LOADED : COMPUTED);
        if (first->kind == IN_LOW_BYTE && first->reg == reg && (old.kind == CONSTANT || old.kind == HIGH_BYTE))
            value = with_byte(old, first, value);
        else if (instruction->reads & BIT(reg))
            value = blurred(old, reg);
        write_register(state, instruction, reg, value);
    }
}

/* True if the instructions that follow take SP as a pointer, as they do to fill in an argument. */
static bool is_filled_through_sp(Code *code, const Instruction *instruction)
{
    enum { REACH = 5 };
    for (unsigned i = 0; i < REACH && (instruction = instruction_after(code, instruction)) != NULL; i++)
        if (is_register(&instruction->second, SP))
            return true;
    return false;
}

static void apply_sum(Walk *walk, const Instruction *instruction)
{
    State *state = &walk->state;
    Value left = read_operand(state, instruction, &instruction->first);
    Value right = read_operand(state, instruction, &instruction->second);
    bool subtracts = instruction->operation == OP_SUBTRACT;
    if (!subtracts && instruction->second.kind != IMMEDIATE)
        note_summands(walk, left, right);

    if (instruction->first.size > 1 && right.kind == CONSTANT) {
        Value sum = value_plus(left, subtracts ? -(int64_t)right.number : right.number, instruction->word);
        write_operand(state, instruction, &instruction->first, sum);
    } else if (subtracts && is_stack_address(left) && is_entry_value(right, AX)) {
        write_operand(state, instruction, &instruction->first, (Value){.kind = ALLOCATED, .number = left.number});
    } else if (instruction->first.kind == IN_REGISTER && value_class(right) == LOADED && value_class(left) != UNKNOWN) {
        write_operand(state, instruction, &instruction->first, value_of_kind(LOADED));
    } else {
        apply_other(state, instruction);
    }

    bool makes_variables = subtracts && is_register(&instruction->first, SP) && walk->previous &&
                           is_register(&walk->previous->second, SP) && is_register(&walk->previous->first, BP);
    if (makes_variables && instruction->compiler && is_stack_address(state->registers[SP]) &&
        !is_filled_through_sp(walk->code, instruction)) {
        state->floor = state->registers[SP].number;
        state->pushed = 0;
    }
}

static Value effective_address(const State *state, const Instruction *instruction)
{
    const Operand *memory = &instruction->second;
    if (memory->reg == NO_REGISTER && memory->index == NO_REGISTER)
        return immediate_value(memory, instruction->word);
    if (memory->reference)
        return value_of_kind(LOADED);
    if (memory->index == NO_REGISTER)
        return value_plus(state->registers[memory->reg], memory->number, instruction->word);
    return blurred(state->registers[memory->reg == NO_REGISTER ? memory->index : memory->reg], instruction->first.reg);
}

static void load_pointer(State *state, const Instruction *instruction)
{
    Registers segments = instruction->writes & ~BIT(instruction->first.reg);
    Value offset = read_memory(state, &instruction->second, 0, instruction->width);
    Value segment = read_memory(state, &instruction->second, instruction->width, 2);
    /* Unlike a lone segment value, a pointer from memory is not a way to get DGROUP back, unless DS was put there. */
    if (segment.kind == LOADED && (segments & ~state->stored & BIT(DS)))
        segment.kind = COMPUTED;
    write_register(state, instruction, instruction->first.reg, offset);
    if (segments)
        write_register(state, instruction, (Register)__builtin_ctz(segments), segment);
}

void push_value(State *state, const Instruction *instruction, Value value)
{
    value.origin = instruction->at;
    set_stack_pointer(state, value_plus(state->registers[SP], -instruction->width, instruction->word));
    if (!is_stack_address(state->registers[SP])) {
        note_stored(state, value);
        return;
    }
    /* Assembly may pass on SI or DI as it got them, and so may Watcom's code any other register. */
    Registers only_ever_saved = BIT(BP) | (instruction->compiler ? BIT(SI) | BIT(DI) : 0);
    bool saves = value.kind == AT_ENTRY && value.number == 0 && (BIT(value.base) & only_ever_saved) &&
                 !(BIT(value.base) & saved_registers(state));
    write_stack(state, state->registers[SP].number, instruction->width, value);
    if (saves) {
        state->floor = state->registers[SP].number;
        state->pushed = 0;
    }
}

static void pop_into(Walk *walk, const Instruction *instruction, const Operand *operand)
{
    State *state = &walk->state;
    Value value = stack_top(state, 0, instruction->width);
    bool restores = operand->kind == IN_REGISTER && is_entry_value(value, operand->reg);
    if (operand->kind == IN_REGISTER && !restores && !is_incoming(value, 0)) {
        const Instruction *push = instruction_at(walk->code, value.origin);
        bool is_paired = push && push->operation == OP_PUSH && is_register(&push->first, operand->reg);
        bool is_saved_register =
            !is_paired && operand->reg >= BP && operand->reg <= DI && (saved_registers(state) & BIT(operand->reg));
        walk->is_disturbed |= walk->is_recording && instruction->compiler && is_saved_register && !state->is_doubtful &&
                              is_stack_address(state->registers[SP]);
        /* A compiler pops these only to restore them, so another value means that a callee upset the stack. */
        if ((state->is_doubtful && value.kind != INCOMING) ||
            (instruction->compiler && operand->reg >= BP && operand->reg <= DI))
            value = value_of_kind(UNKNOWN);
    }
    set_stack_pointer(state, value_plus(state->registers[SP], instruction->width, instruction->word));
    write_operand(state, instruction, operand, value);
}

static void pop_register(Walk *walk, const Instruction *instruction, Register reg)
{
    pop_into(walk, instruction, &(Operand){.kind = reg == SP ? NO_OPERAND : IN_REGISTER, .reg = (uint8_t)reg});
}

static void enter_frame(State *state, const Instruction *instruction)
{
    push_value(state, instruction, state->registers[BP]);
    write_register(state, instruction, BP, state->registers[SP]);
    int32_t size = instruction->first.number + (instruction->second.number & 31) * instruction->width;
    set_stack_pointer(state, value_plus(state->registers[SP], -size, instruction->word));
    state->pushed = 0;
    if (instruction->compiler && is_stack_address(state->registers[SP]))
        state->floor = state->registers[SP].number;
}

static void exchange(State *state, const Instruction *instruction)
{
    if (instruction->first.size == 1) {
        apply_other(state, instruction);
        return;
    }
    Value first = read_operand(state, instruction, &instruction->first);
    Value second = read_operand(state, instruction, &instruction->second);
    /* Zydis puts a memory operand first, so its address is taken before the register changes. */
    write_operand(state, instruction, &instruction->first, second);
    write_operand(state, instruction, &instruction->second, first);
}

void apply_instruction(Walk *walk, const Instruction *instruction)
{
    State *state = &walk->state;
    state->flags = flags_after(state->flags, instruction->flags);
    state->may_have_ended |= instruction->may_halt;
    switch (instruction->operation) {
    case OP_MOVE:
        if (instruction->first.kind == IN_MEMORY && instruction->second.size == 1 &&
            instruction->second.kind != IMMEDIATE)
            note_stored(state, state->registers[instruction->second.reg]);
        write_operand(state, instruction, &instruction->first, read_operand(state, instruction, &instruction->second));
        break;
    case OP_EXCHANGE:
        exchange(state, instruction);
        break;
    case OP_ADD:
    case OP_SUBTRACT:
        apply_sum(walk, instruction);
        break;
    case OP_LOAD_ADDRESS:
        write_operand(state, instruction, &instruction->first, effective_address(state, instruction));
        break;
    case OP_LOAD_POINTER:
        load_pointer(state, instruction);
        break;
    case OP_PUSH:
        push_value(state, instruction, read_operand(state, instruction, &instruction->first));
        break;
    case OP_POP:
        pop_into(walk, instruction, &instruction->first);
        break;
    case OP_PUSH_ALL:
        for (Register reg = AX; reg <= DI; reg++)
            push_value(state, instruction, state->registers[reg]);
        break;
    case OP_POP_ALL:
        for (unsigned i = 0; i <= DI; i++)
            pop_register(walk, instruction, (Register)(DI - i));
        break;
    case OP_ENTER:
        enter_frame(state, instruction);
        break;
    case OP_LEAVE:
        state->stack_switched |= !is_stack_address(state->registers[BP]);
        set_stack_pointer(state, state->registers[BP]);
        pop_register(walk, instruction, BP);
        break;
    default:
        apply_other(state, instruction);
    }
}
