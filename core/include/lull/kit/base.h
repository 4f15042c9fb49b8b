/* What every part of the collector kit needs. */
#ifndef LULL_KIT_BASE_H
#define LULL_KIT_BASE_H

#ifdef LULL_EMBEDDER_ONLY
#error "this target may use <lull/lull.h> only"
#endif

#include <lull/heap.h>
#include <lull/telemetry.h>

typedef struct lull_thread lull_thread;
typedef struct lull_pause lull_pause;
typedef struct lull_verifier lull_verifier;

#define LULL_KIB ((size_t)1 << 10)
#define LULL_MIB ((size_t)1 << 20)
#define LULL_TIB ((size_t)1 << 40)
#define LULL_MICROSECOND UINT64_C(1000)
#define LULL_MILLISECOND UINT64_C(1000000)

#define LULL_CACHE_ALIGNED __attribute__((aligned(64)))
#define LULL_COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A row of a table, for use in a macro. */
#define LULL_ROW(...)                                                                              \
    { __VA_ARGS__ }

/* Atomic but unordered: for statistics, hints, and data that a lock or a pause orders. */
#define LULL_GET(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define LULL_SET(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELAXED)
#define LULL_ADD(place, value) __atomic_fetch_add(&(place), (value), __ATOMIC_RELAXED)
#define LULL_SUB(place, value) __atomic_fetch_sub(&(place), (value), __ATOMIC_RELAXED)

/* Each use says what it pairs with. */
#define LULL_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define LULL_RELEASE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

/* Sequentially consistent. On failure `expected` becomes what `place` held. */
#define LULL_CAS(place, expected, desired)                                                         \
    __atomic_compare_exchange_n(&(place), &(expected), (desired), false, __ATOMIC_SEQ_CST,         \
                                __ATOMIC_SEQ_CST)

LULL_INLINE size_t lull_min(size_t a, size_t b) { return a < b ? a : b; }
LULL_INLINE size_t lull_max(size_t a, size_t b) { return a > b ? a : b; }
LULL_INLINE size_t lull_minus(size_t a, size_t b) { return a > b ? a - b : 0; }
LULL_INLINE unsigned lull_log2(size_t n) { return 63 - (unsigned)__builtin_clzll(n); }
LULL_INLINE unsigned lull_lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }

/* `low` wins over `high`. */
LULL_INLINE size_t lull_clamp(size_t n, size_t low, size_t high) {
    return lull_max(low, lull_min(n, high));
}

LULL_INLINE size_t lull_round_up(size_t n, size_t power_of_two) {
    return (n + power_of_two - 1) & ~(power_of_two - 1);
}

/* Runs the statement with the lowest set bit of `rest` being each set bit of `bits` in turn. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `rest` is a declaration.
#define LULL_EACH_BIT(rest, bits) for (uint64_t rest = (bits); rest; rest &= rest - 1)

/* splitmix64. */
LULL_INLINE uint64_t lull_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* Memory to allocate from by bumping `cursor`. */
typedef struct lull_span {
    char *cursor, *limit;
} lull_span;

LULL_INLINE size_t lull_span_bytes(lull_span span) {
    return (uintptr_t)span.limit - (uintptr_t)span.cursor;
}

/* Takes up to `bytes` off the front. */
LULL_INLINE lull_span lull_span_cut(lull_span *span, size_t bytes) {
    lull_span front = *span;
    if (lull_span_bytes(front) > bytes) front.limit = front.cursor + bytes;
    span->cursor = front.limit;
    return front;
}

#endif
