/* libFuzzer's entry points. The variable FUZZER chooses the fuzzer; SEEDS names a folder to fill with its seeds. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/disk.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data, size_t other_size,
                                 uint8_t *out, size_t max_size, unsigned seed);

static const Fuzzer *chosen_fuzzer(void)
{
    return find_fuzzer(getenv("FUZZER"));
}

/* With one more that holds the maps of other linkers. */
static Jobs all_fixtures(Arena *arena)
{
    Jobs jobs = fixture_jobs(arena, "");

    PUSH(arena, jobs, (Job){.command = "", .files = job_files_in(arena, "tests/linker/inspect/maps")});
    return jobs;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *folder = getenv("SEEDS");
    Arena *arena = new_scratch();
    Jobs fixtures = folder ? all_fixtures(arena) : (Jobs){0};
    Jobs seeds = {0};

    (void)argc;
    (void)argv;
    for (size_t i = 0; i < fixtures.count; i++)
        chosen_fuzzer()->add_seeds(arena, &fixtures.items[i], &seeds);
    for (size_t i = 0; i < seeds.count; i++)
        save_file(arena, format_string(arena, "%s/%zu", folder, i), encode_job(arena, &seeds.items[i]));
    free_scratch(arena);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = new_scratch();
    Job job = decode_job(arena, (Bytes){data, size});

    run_and_judge(chosen_fuzzer(), &job);
    free_scratch(arena);
    return 0;
}

static size_t hand_back(Arena *arena, Job job, uint8_t *out, size_t max_size)
{
    Bytes bytes = encode_job(arena, &job);
    size_t size = MIN(bytes.size, max_size);

    memcpy(out, bytes.data, size);
    free_scratch(arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    Arena *arena = new_scratch();
    Job job = decode_job(arena, (Bytes){data, size});

    return hand_back(arena, mutate_job(arena, chosen_fuzzer(), job, seed), data, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data, size_t other_size,
                                 uint8_t *out, size_t max_size, unsigned seed)
{
    Arena *arena = new_scratch();
    Job other = decode_job(arena, (Bytes){other_data, other_size});

    return hand_back(arena, cross_jobs(arena, decode_job(arena, (Bytes){data, size}), &other, seed), out, max_size);
}
