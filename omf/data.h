/* The records that carry contents: LEDATA, LIDATA, COMDAT, their back-patches and their line numbers. */
#ifndef OMF_DATA_H
#define OMF_DATA_H

#include "omf/segment.h"
#include "omf/symbol.h"

typedef struct {
    uint16_t segment_index;
    uint32_t offset;
    OmfBytes bytes; /* of an LIDATA: its blocks, see iterated.h */
} OmfData;

typedef enum { OMF_SELECT_ONLY, OMF_SELECT_ANY, OMF_SELECT_SAME_SIZE, OMF_SELECT_EXACT } OmfSelection;

typedef enum {
    OMF_ALLOCATE_EXPLICIT,
    OMF_ALLOCATE_FAR_CODE,
    OMF_ALLOCATE_FAR_DATA,
    OMF_ALLOCATE_CODE32,
    OMF_ALLOCATE_DATA32,
} OmfAllocation;

typedef struct {
    bool continued, iterated, local, data_in_code;
    OmfSelection selection;
    OmfAllocation allocation;
    OmfAlign align; /* OMF_ALIGN_ABSOLUTE stands for the segment's own */
    uint32_t offset;
    OmfBase base; /* with OMF_ALLOCATE_EXPLICIT */
    uint16_t name_index;
    OmfBytes bytes;
} OmfComdat;

/* Starts a BAKPAT (`index` names a segment) or an NBKPAT (it names a COMDAT, in the list of names). */
typedef struct {
    uint16_t index;
    uint8_t size; /* of each place to patch: 1, 2 or 4 */
} OmfPatchHead;

typedef struct {
    uint32_t offset, value;
} OmfPatch;

typedef struct {
    uint16_t number;
    uint32_t offset;
} OmfLine;

OmfData omf_read_data(OmfCursor *c);
OmfComdat omf_read_comdat(OmfCursor *c);

OmfPatchHead omf_read_bakpat(OmfCursor *c);
OmfPatchHead omf_read_nbkpat(OmfCursor *c);
bool omf_next_patch(OmfCursor *c, OmfPatch *out);

/* These give the index of the segment, or of the COMDAT's name, that the lines belong to. */
uint16_t omf_read_linnum(OmfCursor *c);
uint16_t omf_read_linsym(OmfCursor *c);
bool omf_next_line(OmfCursor *c, OmfLine *out);

#endif
