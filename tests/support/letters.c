/* Objects that hold one letter each, and assertions on commands that link them. */
#include "tests/support/letters.h"

#include "mz/header.h"
#include "tests/support/job.h"
#include "tests/support/object.h"

void put_letter(MemoryHost *m, const char *path, char letter, const char *needs)
{
    const char name[] = {letter, 0};
    TestObject o = object_begin(m->arena, name);
    unsigned text = object_segment(&o, (TestSegment){"TEXT", "CODE", 1, OMF_ALIGN_BYTE, .combine = OMF_COMBINE_PUBLIC});

    if (letter == 'a')
        object_segment(&o, (TestSegment){"STACK", "STACK", 64, .combine = OMF_COMBINE_STACK});
    for (; *needs; needs++)
        object_external(&o, (const char[]){*needs, 0});
    object_public(&o, name, 0, text, 0);
    object_data(&o, text, 0, bytes_of(name));
    memory_put(m, path, letter == 'a' ? object_end_with_start(&o, text, 0) : object_end(&o));
}

int set_up_letters(void **state)
{
    set_up_host(state);
    put_letter(*state, "a.obj", 'a', "");
    put_letter(*state, "b.obj", 'b', "");
    put_letter(*state, "c.obj", 'c', "");
    return 0;
}

void check_link(MemoryHost *m, const char *command, const char *files, const char *letters, const char *file, int line)
{
    JobFiles before = all_files(m);
    int status = run_command(m, command);
    JobFiles after = all_files(m);
    JobFiles written = changed_files(m->arena, &before, &after);
    Strings names = {0};
    MzFile exe = {0};

    _assert_string_equal(printed_errors(m), "", file, line);
    _assert_int_equal((unsigned)status, STATUS_OK, file, line);
    for (size_t i = 0; i < written.count; i++) {
        const JobFile *output = &written.items[i];
        bool is_here = bytes_start_with(bytes_of(output->name), bytes_of("/project/"));
        PUSH(m->arena, names, output->name + (is_here ? strlen("/project/") : 0));
        if (!exe.image.size)
            mz_read(output->bytes.data, output->bytes.size, &exe);
        m->host.remove(&m->host, output->name);
    }
    _assert_string_equal(join_words(m->arena, &names), files, file, line);
    _assert_string_equal(string_of(m->arena, (Bytes){exe.image.bytes, exe.image.size}), letters, file, line);
}

void check_refusal(MemoryHost *m, const char *command, const char *message, const char *file, int line)
{
    JobFiles before = all_files(m);
    int status = run_command(m, command);
    JobFiles after = all_files(m);

    check_contains(printed_errors(m), message, true, file, line);
    _assert_int_equal((unsigned)status, STATUS_ERROR, file, line);
    _assert_true(same_files(&before, &after), "no file is changed", file, line);
}
