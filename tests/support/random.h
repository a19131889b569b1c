/* Seeded random numbers that are the same on every system. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* From 0 to bound - 1. */
static inline uint32_t random_below(Random *random, uint32_t bound)
{
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((random->state >> 32) * bound >> 32);
}

#endif
