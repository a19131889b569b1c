/* What the tests of lib, exe2bin and tlink share. */
#include "tests/support/tools.h"

#include "linker/support/input.h"

TestObject begin_module(MemoryHost *m, const char *name, const char *publics, const char *externals)
{
    TestObject object = object_begin(m->arena, name);
    unsigned segment = object_segment(&object, (TestSegment){.name = "TEXT", .class_name = "CODE", .length = 1});
    Strings defined = {0}, needed = {0};

    split_words(m->arena, publics, &defined);
    split_words(m->arena, externals, &needed);
    for (size_t i = 0; i < needed.count; i++)
        object_external(&object, needed.items[i]);
    for (size_t i = 0; i < defined.count; i++)
        object_public(&object, defined.items[i], 0, segment, 0);
    object_data(&object, segment, 0, LITERAL("\xC3"));
    return object;
}

Bytes put_module(MemoryHost *m, const char *path, const char *publics, const char *externals)
{
    TestObject object = begin_module(m, path, publics, externals);
    Bytes file = object_end(&object);

    memory_put(m, path, file);
    return file;
}

Bytes keep_file(MemoryHost *m, const char *path)
{
    Bytes bytes = memory_bytes(m, path);
    return (Bytes){arena_copy(m->arena, bytes.data, bytes.size), bytes.size};
}

OmfLibrary library_at(MemoryHost *m, const char *path)
{
    Bytes bytes = keep_file(m, path);
    OmfLibrary library;

    assert_int_equal(omf_open_library((OmfBytes){bytes.data, bytes.size}, &library), OMF_OK);
    return library;
}

uint16_t page_in(const OmfLibrary *library, const char *name)
{
    OmfLookup found;

    assert_int_equal(omf_dictionary_find(library, (OmfBytes){bytes_of(name).data, strlen(name)}, true, &found), OMF_OK);
    return found.page;
}

const char *modules_of(MemoryHost *m, const char *library)
{
    Buffer names = {.arena = m->arena};

    assert_int_equal(run_command(m, format_string(m->arena, "lib %s,con", library)), 0);
    for (Bytes line, rest = buffer_bytes(&m->out); next_line(&rest, &line);) {
        const char *text = string_of(m->arena, line), *end = strstr(text, "  Offset: ");
        while (end && end > text && end[-1] == ' ')
            end--;
        if (end)
            put_format(&names, "%.*s ", (int)(end - text), text);
    }
    return buffer_string(&names);
}
