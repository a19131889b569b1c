/* cmocka tests that get a fresh memory host, and a Context on it. */
#include "tests/support/rig.h"

int set_up_host(void **state)
{
    *state = new_memory_host();
    return 0;
}

int tear_down_host(void **state)
{
    free_memory_host(*state);
    return 0;
}

const char *take_messages(Context *cx)
{
    MemoryHost *m = host_of(cx);

    m->err = (Buffer){.arena = m->arena};
    flush_diagnostics(cx);
    cx->errors = 0;
    return buffer_string(&m->err);
}

static int call_test(Context *cx, void *test)
{
    ((const ContextTest *)test)->function(cx);
    return STATUS_OK;
}

void run_context_test(void **state)
{
    MemoryHost *m = new_memory_host();

    if (run_in_context(&m->host, "link", call_test, *state) != STATUS_OK)
        fail_msg("%s", buffer_string(&m->err));
    if (memory_leak(m))
        fail_msg("%s", memory_leak(m));
    free_memory_host(m);
}
