/* What a round has done. It is shared with the parent process, which can so report on a crash. */
#ifndef LULL_CHECK_JOURNAL_H
#define LULL_CHECK_JOURNAL_H

#include "tool/crash.h"
#include <lull/kit/base.h>

/* A reference in the model: 0, an immediate as it is, or twice an object's id. */
typedef uint64_t shadow_ref;

LULL_INLINE uint32_t id_in(shadow_ref value) { return value & 1 ? 0 : (uint32_t)(value >> 1); }
LULL_INLINE shadow_ref word_for(uint32_t id) { return (shadow_ref)id << 1; }

/* The globals are modelled as an object. */
enum { GLOBALS_ID = 1 };
#define NO_SLOT UINT32_MAX

typedef struct journal_entry {
    const char *action;
    uint32_t thread, holder, slot; /* `holder` is an id, or 0. */
    shadow_ref value;
    lull_collection_counts collections;
} journal_entry;

enum { JOURNAL_ENTRIES = 1 << 16, JOURNAL_SWITCHES = 8, MAX_CULPRITS = 2 };

typedef struct journal {
    uint64_t operations; /* Begun so far. */
    uint64_t heartbeat;
    lull_collection_counts collections;
    uint64_t schedule_digest;

    bool passed, failed;
    lull_error failure;
    crash_trace crash;
    uint32_t culprits[MAX_CULPRITS];

    uint64_t switch_count;
    struct thread_switch {
        const char *point;
        unsigned from, to;
    } switches[JOURNAL_SWITCHES];

    uint64_t entry_count;
    journal_entry entries[JOURNAL_ENTRIES];
} journal;

journal *journal_new(void);
void journal_clear(journal *log);
void journal_free(journal *log);

void journal_add(journal *log, journal_entry entry);

/* Ends the round's process. The ids, or 0, are of the objects that the failure is about. */
_Noreturn void journal_fail(journal *log, uint32_t object, uint32_t other, const lull_error *error);

void journal_print_failure(const journal *log);

/* "object 12", "null", ... */
lull_text describe_word(shadow_ref value);

#endif
