/* Decodes with Zydis, after undoing what the link did to far calls and to floating-point instructions. */
#include "linker/inspect/check/decode.h"

#include "linker/places.h"

#include <Zydis/Zydis.h>

enum {
    FAR_CALL = 0x9A,
    FAR_JUMP = 0xEA,
    NEAR_JUMP = 0xE9,
    NOP = 0x90,
    INT = 0xCD,
    ESCAPE = 0xD8,
    EMULATED_ESCAPE = 0x34, /* to 3Bh, for ESC 0 to 7 */
    EMULATED_OVERRIDE = 0x3C,
    EMULATED_WAIT = 0x3D,
};

typedef struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    Position at; /* where Zydis began, which is after any byte that the emulator's form adds */
} Decoded;

/* Gives the number of bytes to skip. */
static unsigned restore_8087(uint8_t *bytes)
{
    static const uint8_t overrides[] = {0x3E, 0x36, 0x2E, 0x26};
    if (bytes[0] != INT || bytes[1] < EMULATED_ESCAPE || bytes[1] > EMULATED_WAIT)
        return 0;
    if (bytes[1] == EMULATED_WAIT) {
        bytes[1] = NOP;
    } else if (bytes[1] == EMULATED_OVERRIDE) {
        bytes[1] = overrides[bytes[2] >> 6];
        bytes[2] |= ESCAPE;
    } else {
        bytes[1] = (uint8_t)(bytes[1] - EMULATED_ESCAPE + ESCAPE);
    }
    return 1;
}

static bool run_zydis(const Code *code, Position at, Decoded *out)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH + 1] = {0};
    Bytes image = bytes_from(code, at);
    memcpy(bytes, image.data, MIN(image.size, sizeof bytes));

    /* An overlay call, and a translated far call or jump, take the five bytes of the original. */
    const Reference *pointer = reference_at(code, at + 1);
    if (pointer && pointer->location == OMF_POINTER32 && (bytes[0] == INT || bytes[0] == NOP || bytes[0] == NEAR_JUMP))
        bytes[0] = bytes[0] == NEAR_JUMP ? FAR_JUMP : FAR_CALL;
    unsigned skipped = restore_8087(bytes);
    out->at = at + skipped;

    ZydisDecoder decoder;
    if (segment_at(code, at)->use32)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, bytes + skipped, sizeof bytes - skipped, &out->instruction, out->operands));
}

static Register register_of(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_BH)
        return (Register)((reg - ZYDIS_REGISTER_AL) % 4);
    if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_DI)
        return (Register)(reg - ZYDIS_REGISTER_AX);
    if (reg >= ZYDIS_REGISTER_EAX && reg <= ZYDIS_REGISTER_EDI)
        return (Register)(reg - ZYDIS_REGISTER_EAX);
    if (reg >= ZYDIS_REGISTER_ES && reg <= ZYDIS_REGISTER_GS)
        return (Register)(reg - ZYDIS_REGISTER_ES + ES);
    return NO_REGISTER;
}

static Registers register_set(ZydisRegister reg)
{
    return BIT(register_of(reg)) & ~BIT(NO_REGISTER);
}

static Operand convert_operand(const Code *code, const Decoded *decoded, unsigned number)
{
    const ZydisDecodedOperand *from = &decoded->operands[number];
    const ZydisDecodedInstructionRaw *raw = &decoded->instruction.raw;
    Operand to = {.size = (uint8_t)MIN(from->size / 8, UINT8_MAX),
                  .is_written = from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE};

    if (from->type == ZYDIS_OPERAND_TYPE_REGISTER && register_of(from->reg.value) != NO_REGISTER) {
        to.reg = (uint8_t)register_of(from->reg.value);
        to.kind = to.size > 1 ? IN_REGISTER : from->reg.value >= ZYDIS_REGISTER_AH ? IN_HIGH_BYTE : IN_LOW_BYTE;
    } else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        to.kind = IN_MEMORY;
        to.reg = (uint8_t)register_of(from->mem.base);
        to.index = (uint8_t)register_of(from->mem.index);
        to.segment = (uint8_t)register_of(from->mem.segment);
        to.number = (int32_t)from->mem.disp.value;
        to.reference = raw->disp.size ? reference_at(code, decoded->at + raw->disp.offset) : NULL;
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE || from->type == ZYDIS_OPERAND_TYPE_POINTER) {
        to.kind = IMMEDIATE;
        to.number = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? (int32_t)from->imm.value.s : 0;
        to.reference = raw->imm[0].size ? reference_at(code, decoded->at + raw->imm[0].offset) : NULL;
    }
    return to;
}

static void convert_operands(const Code *code, const Decoded *decoded, Instruction *out)
{
    const ZydisDecodedInstruction *from = &decoded->instruction;
    /* String instructions have no operand to show, but their memory matters. */
    unsigned shown = from->meta.category == ZYDIS_CATEGORY_STRINGOP ? 2 : from->operand_count_visible;
    if (shown > 0)
        out->first = convert_operand(code, decoded, 0);
    if (shown > 1)
        out->second = convert_operand(code, decoded, 1);

    for (unsigned i = 0; i < from->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            out->reads |= register_set(operand->mem.base) | register_set(operand->mem.index);
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            out->reads |= register_set(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            out->writes |= register_set(operand->reg.value);
    }
    /* Zydis 4.0 leaves out that SCAS and CMPS move their pointers. */
    if (from->meta.category == ZYDIS_CATEGORY_STRINGOP || from->meta.category == ZYDIS_CATEGORY_IOSTRINGOP)
        out->writes |= out->reads & (BIT(SI) | BIT(DI));
}

static Operation operation_of(const ZydisDecodedInstruction *instruction)
{
    static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
        [ZYDIS_MNEMONIC_MOV] = OP_MOVE,         [ZYDIS_MNEMONIC_XCHG] = OP_EXCHANGE,
        [ZYDIS_MNEMONIC_ADD] = OP_ADD,          [ZYDIS_MNEMONIC_INC] = OP_ADD,
        [ZYDIS_MNEMONIC_SUB] = OP_SUBTRACT,     [ZYDIS_MNEMONIC_DEC] = OP_SUBTRACT,
        [ZYDIS_MNEMONIC_LEA] = OP_LOAD_ADDRESS, [ZYDIS_MNEMONIC_LDS] = OP_LOAD_POINTER,
        [ZYDIS_MNEMONIC_LES] = OP_LOAD_POINTER, [ZYDIS_MNEMONIC_LSS] = OP_LOAD_POINTER,
        [ZYDIS_MNEMONIC_LFS] = OP_LOAD_POINTER, [ZYDIS_MNEMONIC_LGS] = OP_LOAD_POINTER,
        [ZYDIS_MNEMONIC_PUSH] = OP_PUSH,        [ZYDIS_MNEMONIC_POP] = OP_POP,
        [ZYDIS_MNEMONIC_PUSHF] = OP_PUSH,       [ZYDIS_MNEMONIC_POPF] = OP_POP,
        [ZYDIS_MNEMONIC_PUSHFD] = OP_PUSH,      [ZYDIS_MNEMONIC_POPFD] = OP_POP,
        [ZYDIS_MNEMONIC_PUSHA] = OP_PUSH_ALL,   [ZYDIS_MNEMONIC_POPA] = OP_POP_ALL,
        [ZYDIS_MNEMONIC_PUSHAD] = OP_PUSH_ALL,  [ZYDIS_MNEMONIC_POPAD] = OP_POP_ALL,
        [ZYDIS_MNEMONIC_ENTER] = OP_ENTER,      [ZYDIS_MNEMONIC_LEAVE] = OP_LEAVE,
        [ZYDIS_MNEMONIC_INT] = OP_INTERRUPT,    [ZYDIS_MNEMONIC_CALL] = OP_CALL,
        [ZYDIS_MNEMONIC_JMP] = OP_JUMP,         [ZYDIS_MNEMONIC_RET] = OP_RETURN,
        [ZYDIS_MNEMONIC_IRET] = OP_RETURN,      [ZYDIS_MNEMONIC_IRETD] = OP_RETURN,
    };
    if (instruction->meta.category == ZYDIS_CATEGORY_COND_BR)
        return OP_BRANCH;
    return operations[instruction->mnemonic] ? (Operation)operations[instruction->mnemonic] : OP_OTHER;
}

static uint8_t flag_set(ZydisAccessedFlagsMask mask)
{
    return (uint8_t)((mask & ZYDIS_CPUFLAG_CF ? CARRY : 0) | (mask & ZYDIS_CPUFLAG_PF ? PARITY : 0) |
                     (mask & ZYDIS_CPUFLAG_ZF ? ZERO : 0) | (mask & ZYDIS_CPUFLAG_SF ? SIGN : 0) |
                     (mask & ZYDIS_CPUFLAG_OF ? OVERFLOW : 0));
}

static bool has_one_register_twice(const Instruction *instruction)
{
    const Operand *first = &instruction->first;
    return first->kind >= IN_REGISTER && first->kind <= IN_HIGH_BYTE && first->kind == instruction->second.kind &&
           first->reg == instruction->second.reg;
}

static void convert_flags(const ZydisDecodedInstruction *from, Instruction *out)
{
    enum { SHORT_BRANCHES = 0x70, NEAR_BRANCHES = 0x80 };
    const ZydisAccessedFlags *flags = from->cpu_flags;
    ZydisMnemonic name = from->mnemonic;
    if (flags)
        out->flags = (FlagEffect){flag_set(flags->modified | flags->undefined | flags->set_0 | flags->set_1),
                                  flag_set(flags->set_1), flag_set(flags->set_0)};
    if (has_one_register_twice(out) &&
        (name == ZYDIS_MNEMONIC_XOR || name == ZYDIS_MNEMONIC_SUB || name == ZYDIS_MNEMONIC_CMP))
        out->flags = (FlagEffect){EVERY_FLAG, ZERO | PARITY, CARRY | SIGN | OVERFLOW};
    if (name == ZYDIS_MNEMONIC_OR && out->second.kind == IMMEDIATE && out->second.number && !out->second.reference)
        out->flags.cleared |= ZERO;

    unsigned row = from->opcode & 0xF0U;
    out->has_condition = out->operation == OP_BRANCH && (row == SHORT_BRANCHES || row == NEAR_BRANCHES);
    out->condition = from->opcode & 0x0FU;
}

/* Gives instructions that do the same the same form. */
static void normalise(ZydisMnemonic mnemonic, Instruction *out)
{
    bool twice_the_same = has_one_register_twice(out);
    if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
        out->second = (Operand){.kind = IMMEDIATE, .number = 1};
    } else if (mnemonic == ZYDIS_MNEMONIC_IRET || mnemonic == ZYDIS_MNEMONIC_IRETD) {
        out->is_far = out->is_iret = true;
        out->first = (Operand){.kind = IMMEDIATE, .number = out->width};
    } else if (twice_the_same && (mnemonic == ZYDIS_MNEMONIC_XOR || mnemonic == ZYDIS_MNEMONIC_SUB)) {
        out->operation = OP_MOVE;
        out->second = (Operand){.kind = IMMEDIATE};
        out->reads = 0;
    } else if (twice_the_same && mnemonic == ZYDIS_MNEMONIC_SBB) {
        out->reads = 0;
    } else if (twice_the_same && (mnemonic == ZYDIS_MNEMONIC_OR || mnemonic == ZYDIS_MNEMONIC_AND)) {
        out->writes = 0;
    } else if (twice_the_same && (out->operation == OP_MOVE || out->operation == OP_EXCHANGE)) {
        out->operation = OP_OTHER;
        out->reads = out->writes = 0;
    }
}

static Position branch_target(const Code *code, const Instruction *instruction)
{
    if (instruction->first.reference)
        return instruction->first.reference->target;
    if (instruction->is_far)
        return NOWHERE;
    /* With no fixup it stays in its piece, if need be by wrapping round. */
    Position target = instruction->at + instruction->length + (Position)instruction->first.number;
    const Position candidates[] = {target, target + SEGMENT_LIMIT, target - SEGMENT_LIMIT};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (piece_of(code, candidates[i]) == piece_of(code, instruction->at))
            return candidates[i];
    return NOWHERE;
}

/* A fixup in the middle of an opcode, or the zeros of a variable, show that this is data. */
static bool looks_like_data(const Code *code, const Decoded *decoded, const Instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->instruction.raw;
    Bytes bytes = bytes_from(code, instruction->at);
    if (!piece_of(code, instruction->at + instruction->length - 1) ||
        (bytes.size > 1 && !bytes.data[0] && !bytes.data[1]))
        return true;
    for (unsigned i = 0; i < decoded->instruction.length; i++) {
        const Reference *reference = reference_at(code, decoded->at + i);
        bool is_field = i > 0 && (i == raw->disp.offset || i == raw->imm[0].offset || i == raw->imm[1].offset);
        if (reference && reference->frame != NO_FRAME && !is_field)
            return true;
    }
    return false;
}

static void decode(const Code *code, Position at, Instruction *out)
{
    Decoded decoded;
    if (!run_zydis(code, at, &decoded))
        return;
    const ZydisDecodedInstruction *from = &decoded.instruction;
    out->at = at;
    out->length = (uint8_t)(decoded.at - at + from->length);
    if (looks_like_data(code, &decoded, out))
        return;

    out->operation = (uint8_t)operation_of(from);
    out->width = from->operand_width / 8;
    out->word = from->stack_width / 8;
    out->compiler = (uint8_t)producer_at(code, at)->compiler;
    out->is_far = from->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    convert_operands(code, &decoded, out);
    out->may_halt = from->mnemonic == ZYDIS_MNEMONIC_HLT || from->mnemonic == ZYDIS_MNEMONIC_OUT;
    convert_flags(from, out);
    normalise(from->mnemonic, out);
    if (out->operation == OP_CALL || out->operation == OP_JUMP || out->operation == OP_BRANCH) {
        out->is_indirect = out->first.kind != IMMEDIATE;
        out->target = out->is_indirect ? NOWHERE : branch_target(code, out);
    }
}

Instruction *instruction_at(Code *code, Position at)
{
    if (!piece_of(code, at))
        return NULL;
    Cell *cell = &code->cells[at];
    if (!cell->instruction) {
        cell->instruction = NEW(code->lk->arena, Instruction);
        decode(code, at, cell->instruction);
    }
    return cell->instruction->operation == OP_INVALID ? NULL : cell->instruction;
}

const char *instruction_text(Code *code, const Instruction *instruction)
{
    Linker *lk = code->lk;
    const Reference *named =
        instruction->first.reference ? instruction->first.reference : instruction->second.reference;
    const Symbol *symbol = named && named->symbol ? named->symbol : symbol_at(code, instruction->target);
    if (symbol && instruction->operation == OP_CALL && !instruction->is_indirect)
        return format_string(lk->arena, "call %s%s", instruction->is_far ? "far " : "", symbol_text(lk, symbol));

    Decoded decoded;
    char text[128] = "";
    if (run_zydis(code, instruction->at, &decoded)) {
        if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_RET) {
            const char *name = instruction->is_far ? "retf" : "ret";
            return instruction->first.number ? format_string(lk->arena, "%s %d", name, instruction->first.number)
                                             : name;
        }
        ZydisFormatter formatter;
        ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
        ZydisFormatterFormatInstruction(&formatter, &decoded.instruction, decoded.operands,
                                        decoded.instruction.operand_count_visible, text, sizeof text,
                                        offset_in_piece(code, instruction->at), NULL);
    }
    return symbol ? format_string(lk->arena, "%s ; %s", text, symbol_text(lk, symbol))
                  : string_of(lk->arena, bytes_of(text));
}

const char *register_text(Register reg, unsigned word)
{
    static const char *const names[] = {"EAX", "ECX", "EDX", "EBX", "ESP", "EBP", "ESI",
                                        "EDI", "ES",  "CS",  "SS",  "DS",  "FS",  "GS"};
    return names[reg] + (reg < ES && word == 2);
}
