/* Finds the end of a record whose length is damaged, so that the mark lands on that record and the rest is shown. */
#include "linker/inspect/dump/dump.h"

/* Producers keep records near 1K. The limit keeps a search cheap. */
enum { LONGEST_USUAL_RECORD = 2048, RECORDS_TO_TRUST = 2 };

static uint8_t sum_of(const uint8_t *from, const uint8_t *to)
{
    uint8_t sum = 0;

    while (from < to)
        sum = (uint8_t)(sum + *from++);
    return sum;
}

bool starts_sound_records(OmfCursor file)
{
    OmfRecord record;

    for (int i = 0; i < RECORDS_TO_TRUST; i++) {
        if (!omf_next_record(&file, &record) || !omf_record_name(record.type) ||
            file.at - record.start > LONGEST_USUAL_RECORD || (file.at[-1] && sum_of(record.start, file.at)))
            return false;
        if (record.type == OMF_MODEND)
            break;
    }
    return true;
}

/* The next record may be damaged in its type alone. */
static bool leads_on(OmfCursor file)
{
    OmfRecord next;
    return !omf_more(&file) ||
           (omf_next_record(&file, &next) && (omf_record_name(next.type) || starts_sound_records(file)));
}

bool mend_length(Dump *d, OmfCursor *file, OmfRecord *record)
{
    size_t start = offset_in(d, record->start);
    size_t reach = MIN((size_t)(file->end - record->start), (size_t)UINT16_MAX + OMF_RECORD_HEADER_SIZE);

    if (!file->error) {
        if (record->type == OMF_MODEND || leads_on(*file) || sum_of(record->start, file->at) == 0)
            return false;
        if (file->at[-1] == 0) /* no checksum speaks against it, so only a record within it does */
            reach = (size_t)(file->at - record->start);
    }
    for (size_t size = MAX(start + OMF_RECORD_HEADER_SIZE + 1, d->searched_to) - start; size < reach; size++) {
        OmfCursor rest = {.at = record->start + size, .end = file->end};
        d->searched_to = start + size;
        if (!starts_sound_records(rest))
            continue;
        record->body = (OmfCursor){
            .at = record->start + OMF_RECORD_HEADER_SIZE, .end = rest.at - 1, .wide = record->type != *record->start};
        *file = rest;
        return true;
    }
    return false;
}
