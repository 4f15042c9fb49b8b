#include "journal.h"
#include "tool/tool.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SHOWN = 8 };

journal *journal_new(void) {
    void *log =
        mmap(NULL, sizeof(journal), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must_have(log == MAP_FAILED ? NULL : log);
}

void journal_clear(journal *log) { memset(log, 0, offsetof(journal, entries)); }
void journal_free(journal *log) { munmap(log, sizeof *log); }

/* Only a thread that sleeps through a whole turn of the ring could share an entry with another, and
 * then a line of the report would be wrong. */
__attribute__((no_sanitize("thread"))) void journal_add(journal *log, journal_entry entry) {
    log->entries[LULL_ADD(log->entry_count, 1) % JOURNAL_ENTRIES] = entry;
    LULL_ADD(log->heartbeat, 1);
}

void journal_fail(journal *log, uint32_t object, uint32_t other, const lull_error *error) {
    while (__atomic_exchange_n(&log->failed, true, __ATOMIC_SEQ_CST)) pause();
    log->failure = *error;
    log->culprits[0] = object;
    log->culprits[1] = other;
    _exit(EXIT_CORRUPT);
}

lull_text describe_word(shadow_ref value) {
    lull_text text = {"null"};
    if (value & 1)
        snprintf(text.text, sizeof text.text, "the immediate %" PRIu64, value >> 1);
    else if (id_in(value) == GLOBALS_ID)
        snprintf(text.text, sizeof text.text, "the globals");
    else if (value)
        snprintf(text.text, sizeof text.text, "object %" PRIu32, id_in(value));
    return text;
}

static void print_entry(const journal_entry *entry) {
    if (!entry->action) return; /* Its thread was cut off before it wrote it. */
    printf("    thread %" PRIu32 ": %s", entry->thread, entry->action);
    if (entry->value || entry->holder) printf(" %s", describe_word(entry->value).text);
    if (entry->holder)
        printf(", at slot %" PRIu32 " of %s", entry->slot,
               describe_word(word_for(entry->holder)).text);
    const lull_collection_counts *done = &entry->collections;
    printf("  [after %" PRIu64 " pauses that collected, %" PRIu64 " cycles]\n",
           done->young + done->mixed + done->full, done->concurrent);
}

/* Of one object, or of all if `id` is 0. */
static void print_history(const journal *log, uint32_t id) {
    const journal_entry *found[SHOWN];
    size_t count = 0;
    for (uint64_t age = 1; age <= lull_min(log->entry_count, JOURNAL_ENTRIES) && count < SHOWN;
         age++) {
        const journal_entry *entry = &log->entries[(log->entry_count - age) % JOURNAL_ENTRIES];
        if (!id || entry->holder == id || id_in(entry->value) == id) found[count++] = entry;
    }
    if (!count) return;
    printf("\n  The last operations%s%s:\n", id ? " on " : "",
           id ? describe_word(word_for(id)).text : "");
    while (count) print_entry(found[--count]);
}

void journal_print_failure(const journal *log) {
    printf("  %s\n", log->failure.message);
    fflush(stdout);
    crash_print(&log->crash, STDERR_FILENO); /* Its addresses differ from one replay to the next. */
    for (size_t i = 0; i < MAX_CULPRITS; i++)
        if (log->culprits[i]) print_history(log, log->culprits[i]);
    if (!log->culprits[0] && !log->culprits[1]) print_history(log, 0);
    if (log->switch_count)
        puts("\n  The last switches between threads, in the order of their start:");
    for (uint64_t i = lull_minus(log->switch_count, JOURNAL_SWITCHES); i < log->switch_count; i++) {
        const struct thread_switch *at = &log->switches[i % JOURNAL_SWITCHES];
        printf("    %u to %u, at %s\n", at->from, at->to, at->point);
    }
}
