/* The rules that turn what the walk learnt into findings, and how a finding is worded. */
#ifndef LINKER_INSPECT_CHECK_RULES_H
#define LINKER_INSPECT_CHECK_RULES_H

#include "linker/inspect/check/procedure.h"

typedef enum {
    CALL_DISTANCE,
    STACK_CLEANUP,
    CLOBBERED_REGISTER,
    UNBALANCED_STACK,
    DATA_FRAME,
    MEMORY_MODEL,
} FindingKind;

/* Each takes a call whose callee is known. Where the distance is wrong the rest follows from that, so the first
 * gives false. */
bool check_distance(Checker *ck, const Call *call);
void check_stack(Checker *ck, const Call *call);
void check_registers(Checker *ck, const Call *call);
void check_pointers(Checker *ck, const Call *call);
void check_overrun(Checker *ck, const Call *call);

void check_start(Checker *ck);
void check_data_frames(Checker *ck);

/* For a callee that pops too much: true if it returns to something that the start code's stack does not hold. */
bool returns_past_start(const Checker *ck, const Call *call);

/* The first instruction after the call that reads the register's value, or the return that it survives to; or NULL. */
const Instruction *next_use(Checker *ck, const Instruction *call, Register reg);

/* findings.c */
PRINTF_LIKE(4) Diagnostic *report_finding(Checker *ck, FindingKind kind, Position at, const char *format, ...);

/* True only the first time for this callee and kind. */
bool is_news(const Call *call, FindingKind kind);

/* A note such as "the call is at _TEXT+0012h (_main+8h): call _f". */
void note_instruction(Checker *ck, Diagnostic *finding, const char *lead, Position at);
PRINTF_LIKE(3) void note_fix(Checker *ck, Diagnostic *finding, const char *format, ...);
void note_models(Checker *ck, Diagnostic *finding, const Module *user, const Module *provider);

/* In quotes if they are names. */
const char *callee_text(Checker *ck, const Call *call);
const char *owner_text(Checker *ck, Position at);

/* To follow the word "caller": its name, or else "at" and the place of the call. */
const char *caller_text(Checker *ck, const Call *call);

#endif
