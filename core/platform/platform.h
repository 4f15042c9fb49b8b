/* The platform: clocks, mappings and forks, with no notion of a heap. */
#ifndef LULL_CORE_PLATFORM_H
#define LULL_CORE_PLATFORM_H

#include <lull/kit/base.h>

#pragma GCC visibility push(hidden)

#define HUGE_PAGE (2 * LULL_MIB)

uint64_t lull_thread_cpu_ns(void);

/* A number for the calling thread, by which threads spread over copies of what they would share. */
unsigned lull_stripe(void);

/* Zeroed address space, whose pages cost nothing until they are touched. NULL sets errno. */
void *lull_map(size_t bytes);

/* See fork.c. */
extern uint32_t lull_generation;
enum { LULL_LOCK_STATES = 4 };
bool lull_fail_forked(lull_error *error);

/* One thread at a time, and no fork in between. */
void lull_forks_hold(void);
void lull_forks_release(void);

/* What is wrong with a row of a plug-in's option table, or NULL. */
const char *lull_option_fault(const lull_option *table, const lull_option *row, size_t state_bytes);

/* Stores each row's default in `values`. */
bool lull_options_store_defaults(const lull_option *table, void *values, lull_error *error);

/* Whether a plug-in's descriptor, of `what`, was built for this release. */
bool lull_module_is_current(const char *what, const char *version, bool has_right_size,
                            lull_error *error);

#pragma GCC visibility pop

#endif
