/* Heaps and the collectors that manage them. Heaps share nothing. */
#ifndef LULL_HEAP_H
#define LULL_HEAP_H

#include <lull/mutator.h>
#include <lull/options.h>

LULL_BEGIN_DECLS

/* The built-in collectors, ending with NULL. */
const lull_collector *const *lull_collectors(void);

/* A built-in collector by its name, or a plug-in by its path. */
const lull_collector *lull_collector_find(const char *name, lull_error *error);

/* Loads the plug-in at `path`, which must have a slash in it, and keeps it loaded. A collector that
 * is linked into the host needs no loading: give its descriptor to lull_heap_create. */
const lull_collector *lull_collector_load(const char *path, lull_error *error);

/* Whether the descriptor is whole and of this version. Loading and lull_heap_create ask this. */
bool lull_collector_validate(const lull_collector *collector, lull_error *error);

/* The parts of loading, for other kinds of module. `what` is for the message. */
bool lull_names_a_module(const char *text);
const void *lull_module_load(const char *path, const char *symbol, const char *what,
                             lull_error *error);

/* A heap's collector, and what `lull list` shows of one. */
const lull_collector *lull_collector_of(const lull_heap *heap);
const char *lull_collector_name(const lull_collector *collector);
const char *lull_collector_summary(const lull_collector *collector);
const char *lull_collector_pause_kinds(const lull_collector *collector);
const char *lull_collector_phases(const lull_collector *collector);
const lull_option *lull_collector_options(const lull_collector *collector);

/* False for a collector that never frees anything. */
bool lull_collector_reclaims(const lull_collector *collector);

/* Whether one of the heap's options means anything to it. */
bool lull_collector_uses(const lull_collector *collector, const char *option);

/* The options that every heap takes, whatever its collector. */
const lull_option *lull_heap_options(void);

/* `options` is NULL or "heap=64m pause-target=2ms verify", from the two tables above, separated
 * by white space or commas; see also <lull/hotspot.h>. A comma before a digit separates nothing,
 * and quotes and backslashes work as in a shell: "bind=0,2 topology='pack:2 pu:2'".
 * With a NULL collector it fails and leaves
 * `error` as it is, so that the result of lull_collector_find can be passed straight in.
 * In a program that `lull run` launched, the collector and options given there come first. */
lull_heap *lull_heap_create(const lull_collector *collector, const char *options,
                            lull_error *error);

/* The same, but the environment variable LULL_OPTIONS has the last word: it is an option string
 * that may also hold collector=NAME or collector=PATH. If it chooses another collector, the default
 * options that mean nothing to that one are left out. */
lull_heap *lull_heap_create_from_environment(const char *default_collector,
                                             const char *default_options, lull_error *error);

/* An option that the collector does not use is an error, except for a pause target: this then
 * says why the target steers nothing. Otherwise it is NULL. */
const char *lull_heap_warning(const lull_heap *heap);

/* Fails, and changes nothing, while a mutator is attached. */
bool lull_heap_destroy(lull_heap *heap, lull_error *error);

/* The value in force of a row of either table. LULL_AUTO if the collector adapts it as it runs. */
uint64_t lull_heap_option(const lull_heap *heap, const lull_option *option);

typedef enum lull_collection {
    LULL_COLLECT_YOUNG,      /* The collector's smallest collection. */
    LULL_COLLECT_CONCURRENT, /* Start a concurrent cycle, unless one is running, and return. */
    LULL_COLLECT_FULL,       /* Reclaim everything unreachable, with the world stopped. */
} lull_collection;

/* The first asks for a collection; the options ignore-requests and concurrent-requests change it.
 * The second returns when no concurrent cycle that had begun is running. Both are safepoints. */
void lull_collect(lull_mutator *m, lull_collection collection);
void lull_await_cycle(lull_mutator *m);

/* Gives the collector time that the thread has no use for, such as until its next request is due.
 * It takes a cycle's steps, or collects a young generation that is half full if that should fit. It
 * returns when there is nothing to do, or within a step, some tens of microseconds, after `ns`.
 * Returns whether it did anything. A safepoint. */
bool lull_lend_idle_time(lull_mutator *m, uint64_t ns);

/* Stops the world and checks the heap, with or without the `verify` option. A safepoint. */
bool lull_verify(lull_mutator *m, lull_error *error);

/* Called, with the world stopped, when the `verify` option finds a fault. There is no going on
 * from there: lull aborts if the handler returns. The default one prints the message. */
typedef void lull_corruption_handler(const lull_error *error, void *context);
void lull_on_corruption(lull_heap *heap, lull_corruption_handler *handler, void *context);

LULL_END_DECLS

#endif
