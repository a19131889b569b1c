/* Finds the parts of code that execution may run off the end of. The last byte cannot tell (C3h is RET, but also ends
 * MOV BX,AX), so instructions are measured from the part's last name on. That needs their lengths and no more, which
 * spares the static program a disassembler. */
#include "linker/falls_through.h"

#include "linker/contents.h"
#include "linker/loading.h"
#include "linker/places.h"

/* The operands of each 16-bit opcode. '.' none; 'b', 'w' an immediate byte or word; 'm' ModRM; 'B', 'W' ModRM and an
 * immediate; 'a' an address word; 'f' a far pointer; 'e' ENTER's three bytes; 'p' a prefix; 't' TEST's group; '?'
 * unknown. */
static const char operands[256 + 1] = "mmmmbw..mmmmbw.?"
                                      "mmmmbw..mmmmbw.."
                                      "mmmmbwp.mmmmbwp."
                                      "mmmmbwp.mmmmbwp."
                                      "................"
                                      "................"
                                      "..mmpp??wWbB...."
                                      "bbbbbbbbbbbbbbbb"
                                      "BWBBmmmmmmmmmmmm"
                                      "..........f....."
                                      "aaaa....bw......"
                                      "bbbbbbbbwwwwwwww"
                                      "BBa.mmBWe.a..b.."
                                      "mmmmbb..mmmmmmmm"
                                      "bbbbbbbbwwfb...."
                                      "p?pp..tt......mm";

enum { OPERAND_SIZE_PREFIX = 0x66, NOP = 0x90, GROUP_5 = 0xFF };

typedef struct {
    size_t length; /* 0 if it cannot be told */
    bool leaves;   /* execution never goes on to the next byte */
    int32_t jump;  /* of a short or near jump, from the next instruction; else 0 */
} Instruction;

static size_t modrm_length(uint8_t modrm)
{
    unsigned mode = modrm >> 6;
    return mode == 1 ? 2 : mode == 2 || (mode == 0 && (modrm & 7) == 6) ? 3 : 1;
}

static bool never_continues(uint8_t opcode, unsigned operation)
{
    static const uint8_t returns_and_jumps[] = {0xC2, 0xC3, 0xCA, 0xCB, 0xCF, 0xE9, 0xEA, 0xEB};
    return memchr(returns_and_jumps, opcode, sizeof returns_and_jumps) || (opcode == GROUP_5 && (operation | 1) == 5);
}

/* `code` is followed by zeros, enough for any operand. */
static Instruction measure(const uint8_t *code)
{
    enum { MAX_PREFIXES = 4 };
    size_t word = 2;
    size_t at = 0;

    for (; at < MAX_PREFIXES && (operands[code[at]] == 'p' || code[at] == OPERAND_SIZE_PREFIX); at++)
        word = code[at] == OPERAND_SIZE_PREFIX ? 4 : word;
    uint8_t opcode = code[at++];
    size_t modrm = modrm_length(code[at]);
    unsigned operation = code[at] >> 3 & 7;
    size_t test_immediate = operation > 1 ? 0 : opcode & 1 ? word : 1;
    const size_t lengths[] = {0, 1, word, modrm, modrm + 1, modrm + word, 2, word + 2, 3, modrm + test_immediate};
    const char *kinds = ".bwmBWafet";
    const char *kind = strchr(kinds, operands[opcode]);
    bool is_short_jump = (opcode & 0xF0) == 0x70 || (opcode & 0xFC) == 0xE0 || opcode == 0xEB;

    return (Instruction){.length = kind ? at + lengths[kind - kinds] : 0,
                         .leaves = never_continues(opcode, operation),
                         .jump = is_short_jump    ? (int8_t)code[at]
                                 : opcode == 0xE9 ? (int16_t)(code[at] | code[at + 1] << 8)
                                                  : 0};
}

/* Padding after the last instruction is harmless, unless a jump lands in it. */
static bool runs_off_the_end(const uint8_t *code, uint32_t start, uint32_t length)
{
    int64_t furthest_jump = 0;
    uint32_t code_end = length;

    while (code_end > start && (code[code_end - 1] == NOP || code[code_end - 1] == 0))
        code_end--;
    for (size_t at = start; at < length;) {
        Instruction instruction = measure(code + at);
        if (instruction.length == 0)
            return true;
        at += instruction.length;
        if (instruction.jump != 0)
            furthest_jump = MAX(furthest_jump, (int64_t)at + instruction.jump);
        if (at >= code_end)
            return !instruction.leaves || at > length || furthest_jump >= (int64_t)at;
    }
    return true;
}

static bool is_judged(const Piece *piece)
{
    return piece->kind == PIECE_PART && piece->segment->class->is_code && !piece->segment->use32 && piece->has_data &&
           piece->length <= SEGMENT_LIMIT;
}

static void judge_module(Linker *lk, const Module *module, uint8_t **contents, bool *falls_through)
{
    enum { SLACK = 16 };

    for (size_t i = 0; i < module->blocks.count; i++) {
        const Block *block = &module->blocks.items[i];
        const Piece *piece = block->piece;
        if (!is_judged(piece) || (uint64_t)block->offset + block->size > piece->length)
            continue;
        if (!contents[piece->number]) {
            count_expansion(lk, module, piece->length);
            contents[piece->number] = NEW_ARRAY(lk->arena, uint8_t, piece->length + SLACK);
        }
        copy_block(block, contents[piece->number] + block->offset);
    }
    for (size_t i = 0; i < module->parts.count; i++) {
        const Piece *part = module->parts.items[i];
        if (!contents[part->number])
            continue;
        const Symbol *last = nearest_symbol(lk, part, part->length);
        falls_through[part->number] = runs_off_the_end(contents[part->number], last ? last->offset : 0, part->length);
    }
}

const bool *find_fall_throughs(Linker *lk)
{
    bool *falls_through = NEW_ARRAY(lk->arena, bool, lk->piece_count);
    uint8_t **contents = NEW_ARRAY(lk->arena, uint8_t *, lk->piece_count);

    memset(falls_through, true, lk->piece_count);
    for (size_t i = 0; i < lk->modules.count; i++)
        judge_module(lk, lk->modules.items[i], contents, falls_through);
    return falls_through;
}
