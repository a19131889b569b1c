/* The findings about returns: call-distance, stack-cleanup and unbalanced-stack. */
#include "linker/inspect/check/rules.h"

static const char *distance_text(bool is_far)
{
    return is_far ? "far" : "near";
}

static void report_code_models(Checker *ck, const Call *call)
{
    const Producer *caller = producer_at(&ck->code, call->at->at);
    const Producer *callee = producer_at(&ck->code, call->at->target);
    if (!caller->model || !callee->model || caller->far_code == callee->far_code || !is_news(call, MEMORY_MODEL))
        return;
    Diagnostic *finding = report_finding(
        ck, MEMORY_MODEL, call->at->at, "%s, in the %s model, makes a %s call to %s, in the %s model",
        owner_text(ck, call->at->at), caller->model, distance_text(call->is_far), callee_text(ck, call), callee->model);
    note_models(ck, finding, module_at(&ck->code, call->at->at), module_at(&ck->code, call->at->target));
    note_fix(ck, finding, "compile both for one model, or declare the function %s in the caller",
             distance_text(!call->is_far));
}

static void report_iret(Checker *ck, const Call *call, const Exit *exit, FindingKind kind)
{
    Diagnostic *finding = report_finding(
        ck, kind, call->at->at, "%s is called %s from %s, but returns with IRET, which is for interrupt handlers",
        callee_text(ck, call), distance_text(call->is_far), owner_text(ck, call->at->at));
    note_instruction(ck, finding, "the call is", call->at->at);
    note_instruction(ck, finding, "the return is", exit->at->at);
    note_fix(ck, finding, "return with %s%s", call->is_far ? "RETF" : "RET",
             call->at->compiler ? "" : "; or, if it is a handler, use PUSHF and a far call");
}

static void report_distance(Checker *ck, const Call *call, const Exit *exit, bool on_every_path)
{
    bool is_new = is_news(call, CALL_DISTANCE);
    if (is_new && exit->at->is_iret && !call->is_far) {
        report_iret(ck, call, exit, CALL_DISTANCE);
    } else if (is_new) {
        Diagnostic *finding =
            report_finding(ck, CALL_DISTANCE, call->at->at, "%s is called %s from %s, but returns %s%s",
                           callee_text(ck, call), distance_text(!exit->is_far), owner_text(ck, call->at->at),
                           distance_text(exit->is_far), on_every_path ? "" : " on one path");
        note_instruction(ck, finding, "the call is", call->at->at);
        note_instruction(ck, finding, "the return is", exit->at->at);
        if (on_every_path)
            note_fix(ck, finding, "make the procedure %s, or declare it %s in the caller", distance_text(!exit->is_far),
                     distance_text(exit->is_far));
        else
            note_fix(ck, finding, "make this return a %s, like the others", exit->is_far ? "RET" : "RETF");
    }
    report_code_models(ck, call);
}

/* Assembly can build a far return address by hand, or take the spare CS off afterwards. */
static bool may_be_meant(const Call *call, const Exit *exit)
{
    if (call->at->compiler || call->callee->entry->compiler)
        return false;
    if (exit->is_far)
        return call->may_be_far && call->callee->summary.stack_end <= return_size(call->at, true);
    return call->pushed == 0 && call->room == 0 && call->cleanup.added + call->cleanup.popped == call->at->word &&
           call->caller->is_called;
}

bool check_distance(Checker *ck, const Call *call)
{
    const Summary *callee = &call->callee->summary;
    const Exit *wrong = NULL;
    bool any_is_right = false;
    for (unsigned i = 0; i < callee->exit_count; i++) {
        const Exit *exit = &callee->exits[i];
        if (exit->is_far == call->is_far)
            any_is_right = true;
        else if (exit->at->operation == OP_RETURN && (!wrong || exit->is_sure))
            wrong = exit;
    }
    if (call->lacks_far_return && call->fault == POPS_TOO_LITTLE) {
        report_distance(ck, call, &callee->exits[0], true);
        return false;
    }
    if (!wrong)
        return true;
    if ((wrong->is_sure || !any_is_right) && !may_be_meant(call, wrong))
        report_distance(ck, call, wrong, !any_is_right);
    return false;
}

static const char *return_text(Checker *ck, const Exit *exit, int32_t pops)
{
    const char *name = exit->is_far ? "RETF" : "RET";
    return pops ? format_string(ck->arena, "%s %d", name, pops) : format_string(ck->arena, "a plain %s", name);
}

static void report_cleanup(Checker *ck, const Call *call)
{
    const Exit *exit = &call->callee->summary.exits[0];
    const char *callee = callee_text(ck, call);
    if (exit->at->is_iret && call->expected_pops == 0) {
        report_iret(ck, call, exit, STACK_CLEANUP);
        return;
    }
    const char *caller = caller_text(ck, call);
    Position at = call->at->at;
    int32_t expected = call->expected_pops;
    Diagnostic *finding = NULL;
    if (call->fault == BOTH_POP)
        finding = report_finding(ck, STACK_CLEANUP, at,
                                 "%s removes %d bytes of arguments, and its caller %s removes them too", callee,
                                 exit->pops, caller);
    else if (exit->pops == 0)
        finding =
            report_finding(ck, STACK_CLEANUP, at, "neither %s nor its caller %s removes the %d bytes of arguments",
                           callee, caller, expected);
    else
        finding = report_finding(ck, STACK_CLEANUP, at,
                                 "%s removes %d bytes of arguments, but its caller %s expects it to remove %s", callee,
                                 exit->pops, caller, expected ? format_string(ck->arena, "%d", expected) : "none");

    note_instruction(ck, finding, "the call is", at);
    if (call->fault == BOTH_POP)
        note_instruction(ck, finding, "the caller removes them",
                         (call->cleanup.at ? call->cleanup.at : call->cleanup.reset)->at);
    note_instruction(ck, finding, "the return is", exit->at->at);
    if (!call->callee->entry->compiler)
        note_fix(ck, finding, "return with %s, or correct the caller", return_text(ck, exit, expected));
    else if (call->at->compiler)
        note_fix(ck, finding, "give both modules the same prototype");
    else if (exit->pops == 0)
        note_fix(ck, finding, "add %d more to SP after the call", expected);
    else
        note_fix(ck, finding, "push %d bytes, and leave them to the callee to remove", exit->pops);
}

static void check_returns_agree(Checker *ck, const Call *call)
{
    const Summary *callee = &call->callee->summary;
    const Exit *first = &callee->exits[0];
    const Exit *second = &callee->exits[1];
    if (callee->exit_count < 2 || !first->is_sure || !second->is_sure || first->pops == second->pops)
        return;
    bool are_plain = first->pops == first->at->first.number && second->pops == second->at->first.number;
    if (!are_plain || !(call->at->compiler || argument_bytes(call) > 0) || !is_news(call, STACK_CLEANUP))
        return;
    Diagnostic *finding = report_finding(ck, STACK_CLEANUP, first->at->at,
                                         "%s removes %d bytes of arguments on one path and %d on another",
                                         callee_text(ck, call), first->pops, second->pops);
    note_instruction(ck, finding, "it is called", call->at->at);
    note_instruction(ck, finding, "one return is", first->at->at);
    note_instruction(ck, finding, "another is", second->at->at);
    note_fix(ck, finding, "give every return the same count");
}

/* Nobody writes code after a call that is meant never to come back, unless something else leads there. */
static bool strands_code(Checker *ck, const Call *call)
{
    const Summary *callee = &call->callee->summary;
    const Instruction *next = instruction_after(&ck->code, call->at);
    return callee->stray.offset == call->at->word && !callee->exit_count && !callee->may_return && next &&
           !next->is_reached && !symbol_at(&ck->code, next->at) && call->caller->is_trusted &&
           module_at(&ck->code, call->at->at) != module_at(&ck->code, call->at->target);
}

/* Between assembly procedures, a return to a pushed register or to the caller's caller can be meant. */
static bool is_surely_unbalanced(Checker *ck, const Call *call)
{
    const Summary *callee = &call->callee->summary;
    const StrayExit *stray = &callee->stray;
    if (!stray->at || !stray->is_sure || stray->may_be_jump)
        return false;
    if (call->at->compiler)
        return true;
    if (stray->offset > 0) {
        /* The start code may have pushed DS and 0, for a far return to DOS. */
        bool may_exit = call->caller->is_start && stray->at->is_far;
        return (call->plain > 0 && stray->offset - return_size(call->at, call->is_far) < call->plain && !may_exit) ||
               strands_code(ck, call) || returns_past_start(ck, call);
    }
    Value top = stray->top;
    if (top.kind != AT_ENTRY || top.base >= ES || top.base == BP)
        return top.kind != COMPUTED || callee->exit_count > 0;
    for (unsigned input = 0; input < REGISTER_INPUTS; input++)
        if (top.base == (int16_t)input_register(input) && call->passed[input] != PASSES_NUMBER &&
            call->passed[input] != PASSES_SEGMENT && call->passed[input] != PASSES_NOTHING)
            return callee->exit_count > 0 && call->passed[input] != PASSES_OFFSET;
    return top.base <= BX || callee->exit_count > 0 || (call->untouched & BIT(top.base));
}

static void report_unbalanced(Checker *ck, const Call *call)
{
    const StrayExit *stray = &call->callee->summary.stray;
    bool has_left = stray->offset < 0;
    Diagnostic *finding = report_finding(ck, UNBALANCED_STACK, stray->at->at, "%s reaches its return %s %d bytes %s",
                                         callee_text(ck, call), has_left ? "with" : "after popping",
                                         has_left ? -stray->offset : stray->offset,
                                         has_left ? "still on the stack" : "more than it pushed");
    note_instruction(ck, finding, "it is called", call->at->at);
    note_instruction(ck, finding, "the return is", stray->at->at);
    if (has_left)
        note_instruction(ck, finding, "it would return to the value pushed", stray->top.origin);
    note_fix(ck, finding, "match each PUSH with one POP on every path to this return");
}

void check_stack(Checker *ck, const Call *call)
{
    if (call->fault != CLEANUP_AGREES && is_news(call, STACK_CLEANUP))
        report_cleanup(ck, call);
    check_returns_agree(ck, call);
    if (is_surely_unbalanced(ck, call) && is_news(call, UNBALANCED_STACK))
        report_unbalanced(ck, call);
}
