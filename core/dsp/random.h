/* A seeded PRNG (SplitMix64), fast enough to call per sample and small enough to copy by value. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Any seed is valid: DescantRandom random = {seed}. */
typedef struct {
    uint64_t state;
} DescantRandom;

static inline uint64_t descant_random_next_bits(DescantRandom *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* From 0 to @count - 1. */
static inline size_t descant_random_draw_index(DescantRandom *random, size_t count)
{
    return (size_t)(descant_random_next_bits(random) % count);
}

static inline float descant_random_draw_uniform(DescantRandom *random, float low, float high)
{
    return low + (high - low) * (float)(descant_random_next_bits(random) >> 40) * 0x1p-24f;
}

static inline bool descant_random_draw_bernoulli(DescantRandom *random, float probability)
{
    return descant_random_draw_uniform(random, 0, 1) < probability;
}

/* Log-uniform, for frequencies and durations. */
static inline float descant_random_draw_log_uniform(DescantRandom *random, float low, float high)
{
    return low * powf(high / low, descant_random_draw_uniform(random, 0, 1));
}

/* Approximately standard normal: a sum of four uniform variates, bounded by ±3.5. */
static inline float descant_random_draw_normal(DescantRandom *random)
{
    const uint64_t bits = descant_random_next_bits(random);
    const int sum = (int)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (float)(sum - 131070) * (1.7320508f / 65536);
}
