/* Instructions, reduced to what bears on the stack, the registers and the flow of control. */
#ifndef LINKER_INSPECT_CHECK_DECODE_H
#define LINKER_INSPECT_CHECK_DECODE_H

#include "linker/inspect/check/code.h"
#include "linker/inspect/check/flags.h"

/* In the processor's order. A name stands for the 32-bit register too. */
typedef enum { AX, CX, DX, BX, SP, BP, SI, DI, ES, CS, SS, DS, FS, GS, REGISTER_COUNT, NO_REGISTER } Register;

typedef uint32_t Registers;
#define BIT(number) (UINT32_C(1) << (number))

typedef enum {
    OP_INVALID,
    OP_OTHER, /* known only by the registers that it reads and writes */
    OP_MOVE,
    OP_EXCHANGE,
    OP_ADD,
    OP_SUBTRACT,
    OP_LOAD_ADDRESS,
    OP_LOAD_POINTER, /* LDS and its like */
    OP_PUSH,
    OP_POP,
    OP_PUSH_ALL,
    OP_POP_ALL,
    OP_ENTER,
    OP_LEAVE,
    OP_INTERRUPT,
    OP_CALL,
    OP_JUMP,
    OP_BRANCH,
    OP_RETURN,
} Operation;

typedef enum { NO_OPERAND, IN_REGISTER, IN_LOW_BYTE, IN_HIGH_BYTE, IN_MEMORY, IMMEDIATE } OperandKind;

typedef struct {
    uint8_t kind;                /* an OperandKind */
    uint8_t reg, index, segment; /* Registers; for memory, `reg` is the base */
    uint8_t size;
    bool is_written;
    int32_t number; /* the immediate or displacement */
    const Reference *reference;
} Operand;

typedef struct Node Node;
typedef struct Procedure Procedure;

struct Instruction {
    Position at, target; /* the target of a direct call or jump, if it is known */
    uint8_t length;
    uint8_t operation;
    uint8_t width, word; /* in bytes: the operand size, and the segment's default one */
    uint8_t compiler;    /* a Compiler */
    bool is_far : 1, is_indirect : 1, is_iret : 1;
    bool may_halt : 1;      /* HLT, or an OUT, which can reset the machine */
    bool has_condition : 1; /* a branch that depends on the flags alone */
    uint8_t condition : 4;
    FlagEffect flags;
    Registers reads, writes;
    Operand first, second; /* a return's first is the bytes that it removes */

    /* Kept by the walk. */
    Procedure *procedure; /* that starts here */
    Node *nodes;
    uint32_t seen_by;
    int32_t seen_depth;
    bool is_reached, is_counted;
};

/* Decodes once, and remembers. NULL where there is no valid instruction. */
Instruction *instruction_at(Code *code, Position at);

static inline Instruction *instruction_after(Code *code, const Instruction *instruction)
{
    return instruction_at(code, instruction->at + instruction->length);
}

static inline bool is_register(const Operand *operand, Register reg)
{
    return operand->kind == IN_REGISTER && operand->reg == reg;
}

/* As an assembler would have it, with names for what fixups refer to. */
const char *instruction_text(Code *code, const Instruction *instruction);

const char *register_text(Register reg, unsigned word);

#endif
