/* The layout that the EXEPACK reader and writer share. docs/exepack.md describes it. */
#ifndef MZ_EXEPACK_FORMAT_H
#define MZ_EXEPACK_FORMAT_H

/* The block's header. Its last word is the signature; the long form has PACK_SKIP before that. */
enum {
    PACK_IP = 0,
    PACK_CS = 2,
    PACK_BLOCK_SIZE = 6,
    PACK_SP = 8,
    PACK_SS = 10,
    PACK_PARAGRAPHS = 12,
    PACK_SKIP = 14, /* 1 more than the unused paragraphs between the data and the block */
    PACK_SHORT_HEADER = 16,
    PACK_LONG_HEADER = 18,
    PACK_SIGNATURE = 'R' | 'B' << 8,
};

/* A record is its contents, a word count and a command. Records are read from the last to the first. */
enum { PACK_FILL = 0xB0, PACK_COPY = 0xB2, PACK_FINAL = 1, PACK_RECORD_TAIL = 3, PACK_PADDING = 0xFF };

/* The relocation table has a list for each 64K. */
enum { PACK_FRAMES = 16, PACK_FRAME_PARAGRAPHS = 0x1000 };

#endif
