/* The version, and what every public header needs. */
#ifndef LULL_BASE_H
#define LULL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LULL_VERSION "0.2.0"

#ifdef __cplusplus
#define LULL_BEGIN_DECLS extern "C" {
#define LULL_END_DECLS }
#else
#define LULL_BEGIN_DECLS
#define LULL_END_DECLS
#endif

#define LULL_INLINE static inline __attribute__((always_inline, unused))
#define LULL_EXPORT __attribute__((visibility("default")))
#define LULL_COLD __attribute__((cold))
#define LULL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LULL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef struct lull_heap lull_heap;
typedef struct lull_mutator lull_mutator;
typedef struct lull_collector lull_collector;

#endif
