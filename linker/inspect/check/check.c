/* The order of the check: map the image, walk its procedures, apply the rules to each call, and sum up. */
#include "linker/inspect/check/check.h"

#include "linker/inspect/check/rules.h"

typedef struct {
    unsigned procedures, judged_procedures, calls, judged_calls;
} Tally;

/* Either it is known how the procedure returns, or that it never does. */
static bool is_understood(const Procedure *procedure)
{
    const Summary *summary = &procedure->summary;
    return procedure->progress == WALKED && (summary->exit_count || !summary->may_return || procedure->reported);
}

static void judge_call(Checker *ck, const Call *call)
{
    if (!check_distance(ck, call))
        return;
    check_stack(ck, call);
    check_overrun(ck, call);
    check_registers(ck, call);
    check_pointers(ck, call);
}

/* Code that several procedures share has its calls on the list more than once. */
static void count_call(Tally *tally, const Call *call)
{
    if (call->at->is_counted)
        return;
    call->at->is_counted = true;
    tally->calls++;
    if (!call->callee)
        return;
    tally->judged_calls += is_understood(call->callee);
    if (!call->callee->is_counted) {
        call->callee->is_counted = true;
        tally->procedures++;
        tally->judged_procedures += is_understood(call->callee);
    }
}

void check_conventions(Linker *lk)
{
    Checker ck = {.arena = lk->arena};
    map_code(&ck.code, lk);
    find_procedures(&ck);

    Tally tally = {0};
    for (size_t c = 0; c < ck.calls.count; c++) {
        const Call *call = &ck.calls.items[c];
        if (!call->caller->is_trusted && !call->at->first.reference)
            continue;
        if (call->callee)
            judge_call(&ck, call);
        count_call(&tally, call);
    }
    check_start(&ck);
    check_data_frames(&ck);

    flush_diagnostics(lk->cx);
    const char *line =
        format_string(lk->arena, "%s: check: judged %u of %u procedures and %u of %u calls\n", lk->cx->program,
                      tally.judged_procedures, tally.procedures, tally.judged_calls, tally.calls);
    write_fully(lk->cx->host, HOST_STDERR, bytes_of(line));
}
