/* Little-endian words, at any alignment. */
#ifndef MZ_WORD_H
#define MZ_WORD_H

#include <stdint.h>

static inline uint16_t mz_word(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline void mz_set_word(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline uint32_t mz_dword(const uint8_t *at)
{
    return mz_word(at) | (uint32_t)mz_word(at + 2) << 16;
}

static inline void mz_set_dword(uint8_t *at, uint32_t value)
{
    mz_set_word(at, value);
    mz_set_word(at + 2, value >> 16);
}

#endif
