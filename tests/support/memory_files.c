/* How a test fills and inspects the memory host. */
#include "tests/support/memory_host.h"

MemoryNode *memory_put_empty(MemoryHost *m, const char *path, HostKind kind)
{
    MemoryNode *node = new_memory_node(&m->tree, kind);

    memory_install(&m->tree, path, node);
    return node;
}

MemoryNode *memory_put(MemoryHost *m, const char *path, Bytes contents)
{
    MemoryNode *node = memory_put_empty(m, path, HOST_FILE);

    put_bytes(&node->contents, contents);
    return node;
}

MemoryNode *memory_put_text(MemoryHost *m, const char *path, const char *text)
{
    return memory_put(m, path, bytes_of(text));
}

MemoryNode *memory_put_link(MemoryHost *m, const char *path, const char *target)
{
    MemoryNode *node = memory_put_text(m, path, target);

    node->kind = HOST_LINK;
    return node;
}

void memory_set_variable(MemoryHost *m, const char *name, const char *value)
{
    PUSH(m->arena, m->variables, string_of(m->arena, bytes_of(name)));
    PUSH(m->arena, m->variables, string_of(m->arena, bytes_of(value)));
}

MemoryNode *memory_find(MemoryHost *m, const char *path)
{
    MemoryPlace place;
    return memory_resolve(&m->tree, path, false, &place) ? NULL : place.node;
}

Bytes memory_bytes(MemoryHost *m, const char *path)
{
    MemoryPlace place;

    if (memory_resolve(&m->tree, path, true, &place) || !place.node)
        return (Bytes){0};
    return (Bytes){(const uint8_t *)buffer_string(&place.node->contents), place.node->contents.size};
}

const char *memory_text(MemoryHost *m, const char *path)
{
    Bytes bytes = memory_bytes(m, path);
    return bytes.data ? (const char *)bytes.data : "(no such file)";
}

const char *memory_listing(MemoryHost *m)
{
    Strings paths = {0};

    memory_walk(&m->tree, m->tree.current, "", &paths);
    sort_strings(&paths);
    return join_words(m->arena, &paths);
}

void memory_reset(MemoryHost *m)
{
    m->out = m->err = (Buffer){.arena = m->arena};
    m->handed_over = (Strings){0};
    m->faults = 0;
    memset(m->calls, 0, sizeof m->calls);
}

const char *memory_leak(const MemoryHost *m)
{
    for (size_t i = 0; i < m->descriptors.count; i++)
        if (m->descriptors.items[i].node)
            return "a file is still open";
    for (size_t i = 0; i < m->blocks.count; i++)
        if (m->blocks.items[i].start)
            return "memory is still reserved or mapped";
    return m->signals_held ? "signals are still held" : m->misuse;
}
