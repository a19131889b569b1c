/* The findings about code with nowhere to go: it has no return, or it is the start code, which nothing called. */
#include "linker/inspect/check/rules.h"

#include "linker/places.h"

static void report_overrun(Checker *ck, const char *subject, const Call *call, const Instruction *last)
{
    Diagnostic *finding =
        report_finding(ck, UNBALANCED_STACK, last->at, "%s runs past the end of its module's code in segment %s",
                       subject, name_text(ck->code.lk, segment_at(&ck->code, last->at)->name));
    if (call)
        note_instruction(ck, finding, "it is called", call->at->at);
    note_instruction(ck, finding, "the last instruction is", last->at);
    if (call)
        note_fix(ck, finding, "end the procedure with %s", call->is_far ? "RETF" : "RET");
    else
        note_fix(ck, finding, "end the program with MOV AX,4C00h and INT 21h");
}

void check_overrun(Checker *ck, const Call *call)
{
    const Summary *callee = &call->callee->summary;
    /* Where assembly also returns properly, this may be data after a jump that is always taken. */
    bool is_sure = call->at->compiler || (call->caller->is_trusted && !callee->exit_count);
    if (callee->overrun && is_sure && is_news(call, UNBALANCED_STACK))
        report_overrun(ck, callee_text(ck, call), call, callee->overrun);
}

/* False unless DOS starts the program here, on a stack whose contents are known. */
static bool is_started_by_dos(const Code *code, const Procedure *procedure)
{
    return procedure->is_start && !procedure->is_called && !procedure->summary.borrows_stack &&
           (is_com(code) || is_exe_with_stack(code));
}

bool returns_past_start(const Checker *ck, const Call *call)
{
    const StrayExit *stray = &call->callee->summary.stray;
    if (!is_started_by_dos(&ck->code, call->caller) || call->depth == UNKNOWN_ROOM)
        return false;
    /* DOS gives a COM file one word, which leads to an exit. */
    int32_t held = return_size(call->at, call->is_far) + call->depth + (is_com(&ck->code) ? 2 : 0);
    return stray->offset + return_size(stray->at, stray->at->is_far) > held;
}

static void report_start_return(Checker *ck, const Summary *start)
{
    Position at = start->start_return->at;
    Diagnostic *finding = NULL;
    if (start->start_fault == NEAR_RETURN_TO_DOS)
        finding = report_finding(ck, CALL_DISTANCE, at,
                                 "the start code pushes DS and 0 for a far return to DOS, but returns near");
    else
        finding = report_finding(ck, UNBALANCED_STACK, at,
                                 "the start code returns, but an EXE starts with no return address on its stack");
    note_instruction(ck, finding, "the return is", at);
    note_fix(ck, finding, "%send the program with MOV AX,4C00h and INT 21h",
             start->start_fault == NEAR_RETURN_TO_DOS ? "return with RETF (in MASM, declare it PROC FAR), or " : "");
}

void check_start(Checker *ck)
{
    if (!ck->start || !is_started_by_dos(&ck->code, ck->start))
        return;
    const Summary *start = &ck->start->summary;
    if (start->start_return && is_exe_with_stack(&ck->code))
        report_start_return(ck, start);
    if (start->overrun && !start->exit_count)
        report_overrun(ck, "the start code", NULL, start->overrun);
}
