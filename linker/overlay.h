/* Overlays: code segments that share one area of memory, and the tables that LINK gives an overlay manager. */
#ifndef LINKER_OVERLAY_H
#define LINKER_OVERLAY_H

#include "linker/model.h"

/* True for the empty segment at whose address every overlay starts. */
bool is_overlay_area(const Linker *lk, const Segment *segment);
uint32_t overlay_base(const Linker *lk);

void write_overlay_tables(Linker *lk);
void start_at_overlay_manager(Linker *lk);

#endif
