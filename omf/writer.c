/* Writes a library's header, module comments, dictionary and extended dictionary. */
#include "omf/writer.h"

#include "omf/comment.h"

#include <string.h>

enum { FIRST_ENTRY = OMF_DICTIONARY_BUCKETS + 1, PAIR_SIZE = 4 };

static uint8_t *write_u16(uint8_t *out, size_t value)
{
    out[0] = (uint8_t)value;
    out[1] = (uint8_t)(value >> 8);
    return out + 2;
}

static uint8_t *write_name(uint8_t *out, OmfBytes name)
{
    *out++ = (uint8_t)name.size;
    if (name.size > 0)
        memcpy(out, name.data, name.size);
    return out + name.size;
}

/* `size` is that of the whole record. */
static uint8_t *start_record(uint8_t *out, OmfRecordType type, size_t size)
{
    *out = (uint8_t)type;
    return write_u16(out + 1, size - OMF_RECORD_HEADER_SIZE);
}

size_t omf_libmod_size(OmfBytes name)
{
    return OMF_RECORD_HEADER_SIZE + 2 + 1 + name.size + 1;
}

void omf_write_libmod(uint8_t *out, OmfBytes name)
{
    uint8_t *body = start_record(out, OMF_COMENT, omf_libmod_size(name));
    uint8_t *checksum = write_name(body + 2, name);

    body[1] = OMF_COMMENT_LIBMOD;
    while (out < checksum)
        *checksum -= *out++;
}

size_t omf_dictionary_offset(size_t modules_end)
{
    return (modules_end / OMF_DICTIONARY_BLOCK_SIZE + 1) * OMF_DICTIONARY_BLOCK_SIZE;
}

void omf_write_library_frame(uint8_t *file, const OmfLibrary *library, size_t modules_end, bool sorted_by_case)
{
    uint8_t *out = start_record(file, OMF_LIBHDR, library->page_size);

    out = write_u16(out, library->dictionary_offset);
    out = write_u16(out, library->dictionary_offset >> 16);
    out = write_u16(out, library->dictionary_blocks);
    *out = library->case_sensitive;
    file[modules_end + (size_t)(out - file)] = sorted_by_case; /* lib-create-case-sensitive */
    start_record(file + modules_end, OMF_LIBEND, library->dictionary_offset - modules_end);
}

static bool has_divisor(size_t number)
{
    for (size_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return true;
    return false;
}

size_t omf_usable_block_count(size_t least)
{
    while (has_divisor(least))
        least++;
    return least;
}

size_t omf_dictionary_blocks_for(size_t count, size_t total_size)
{
    enum { ALLOWANCE = 5 }; /* for an entry's length byte, page and padding, and the rounding of the mean */

    if (count == 0)
        return 1;
    size_t per_block = (OMF_DICTIONARY_BLOCK_SIZE - FIRST_ENTRY) / (total_size / count + ALLOWANCE);
    if (per_block > OMF_DICTIONARY_BUCKETS)
        per_block = OMF_DICTIONARY_BUCKETS;
    return omf_usable_block_count(count / per_block + 1);
}

void omf_start_dictionary(uint8_t *dictionary, uint16_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        dictionary[i * OMF_DICTIONARY_BLOCK_SIZE + OMF_DICTIONARY_BUCKETS] = FIRST_ENTRY / 2;
}

/* Leaves the probe at the bucket where a search would give this block up. */
static bool insert_in_block(uint8_t *block, OmfProbe *probe, OmfDictionaryEntry entry)
{
    if (!memchr(block, 0, OMF_DICTIONARY_BUCKETS))
        return false;
    while (block[probe->bucket] != 0)
        probe->bucket = (uint16_t)((probe->bucket + probe->bucket_step) % OMF_DICTIONARY_BUCKETS);

    uint8_t *free_word = &block[OMF_DICTIONARY_BUCKETS];
    size_t end_word = *free_word + (1 + entry.name.size + 2 + 1) / 2;
    if (end_word > OMF_DICTIONARY_BLOCK_FULL) {
        *free_word = OMF_DICTIONARY_BLOCK_FULL;
        return false;
    }
    block[probe->bucket] = *free_word;
    write_u16(write_name(block + (size_t)*free_word * 2, entry.name), entry.page);
    *free_word = (uint8_t)end_word;
    return true;
}

bool omf_dictionary_insert(uint8_t *dictionary, uint16_t blocks, OmfDictionaryEntry entry)
{
    OmfProbe probe = omf_dictionary_probe(entry.name, blocks);

    for (unsigned tried = 0; tried < blocks; tried++) {
        if (insert_in_block(dictionary + (size_t)probe.block * OMF_DICTIONARY_BLOCK_SIZE, &probe, entry))
            return true;
        probe.block = (uint16_t)((probe.block + probe.block_step) % blocks);
    }
    return false;
}

size_t omf_extended_size(const OmfExtendedEntry *modules, size_t count)
{
    size_t body = 2 + (count + 1) * PAIR_SIZE;

    for (size_t i = 0; i < count; i++)
        body += 2 + 2 * modules[i].need_count;
    return body <= UINT16_MAX ? OMF_RECORD_HEADER_SIZE + body : 0;
}

void omf_write_extended(uint8_t *out, const OmfExtendedEntry *modules, size_t count)
{
    uint8_t *pairs = write_u16(start_record(out, OMF_EXTDICT, omf_extended_size(modules, count)), count);
    uint8_t *list = pairs + (count + 1) * PAIR_SIZE;

    for (size_t i = 0; i < count; i++) {
        write_u16(write_u16(pairs + i * PAIR_SIZE, modules[i].page), (size_t)(list - pairs));
        list = write_u16(list, modules[i].need_count);
        for (size_t need = 0; need < modules[i].need_count; need++)
            list = write_u16(list, modules[i].needs[need]);
    }
}
