#include "stream_writer.h"
#include <fcntl.h>
#include <lull/kit/detail/measuring.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_SLOTS = 1024, WARM_EVENTS = 256 };

static lull_stream *mapped;
static bool is_writer;

/* Recursive, since a signal handler may call exit, which reports. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct known_name {
    const char *name;
    lull_stream_text text;
} known_names[NAME_SLOTS];

static lull_event *ring_of(lull_stream *stream) { return (lull_event *)(stream + 1); }

/* No descriptor stays open, so the host may close or count them as it likes. */
static lull_stream *map_stream(const char *address) {
    char *path = NULL;
    uint64_t token = strtoull(address, &path, 16);
    struct stat file;
    if (*path++ != ':' || stat(path, &file) || !S_ISREG(file.st_mode)) return NULL;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) return NULL;
    lull_stream_greeting greeting;
    void *memory = MAP_FAILED;
    if (read(fd, &greeting, sizeof greeting) == sizeof greeting && greeting.token == token)
        memory = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return memory == MAP_FAILED ? NULL : memory;
}

static void resign(void) { is_writer = false; }

static void claim(void) {
    const char *address = secure_getenv(LULL_STREAM_VARIABLE);
    lull_stream *stream = address ? map_stream(address) : NULL;
    if (!stream) return;
    lull_stream_greeting *greeting = &stream->greeting;
    if (greeting->version != LULL_STREAM_VERSION || greeting->bytes != sizeof *stream) {
        greeting->refused_version = LULL_STREAM_VERSION;
        return;
    }
    mapped = stream;
    uint32_t self = (uint32_t)getpid(), writer = 0;
    /* A process that replaces its program stays the writer. */
    is_writer = __atomic_compare_exchange_n(&greeting->writer, &writer, self, false,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) ||
                writer == self;
    if (!is_writer) return;
    pthread_atfork(NULL, NULL, resign);
    /* These page faults would otherwise come in pauses. */
    if (!stream->written && stream->capacity >= WARM_EVENTS)
        memset(ring_of(stream), 0, WARM_EVENTS * sizeof(lull_event));
}

/* At load, so that a program comes before any that it runs. */
__attribute__((constructor)) static void claim_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, claim);
}

lull_stream *lull_stream_enter(void) {
    claim_once();
    if (!is_writer) return NULL;
    pthread_mutex_lock(&lock);
    return mapped;
}

void lull_stream_leave(void) { pthread_mutex_unlock(&lock); }

void lull_stream_count_foreign_heap(void) {
    if (mapped) __atomic_add_fetch(&mapped->foreign_heaps, 1, __ATOMIC_SEQ_CST);
}

/* One that does not fit gets a place that is out of range, so the tool can tell. */
lull_stream_text lull_stream_copy(lull_stream *stream, const char *text) {
    if (!text) return 0;
    size_t start = stream->text_bytes + 1, length = strlen(text);
    if (start + length >= sizeof stream->texts) return sizeof stream->texts;
    memcpy(stream->texts + start, text, length + 1);
    stream->text_bytes = (uint32_t)(start + length);
    return (lull_stream_text)start;
}

lull_stream_text lull_stream_name(lull_stream *stream, const char *name) {
    for (size_t tries = 0; name && tries < NAME_SLOTS; tries++) {
        struct known_name *known = &known_names[((uintptr_t)name + tries) % NAME_SLOTS];
        if (!known->name) *known = (struct known_name){name, lull_stream_copy(stream, name)};
        if (known->name == name) return known->text;
    }
    return lull_stream_copy(stream, name);
}

static void encode_name(lull_stream *stream, const char **name) {
    *name = (const char *)(uintptr_t)lull_stream_name(stream, *name);
}

static lull_event encoded(lull_stream *stream, const lull_event *original) {
    lull_event event = *original;
    encode_name(stream, &event.kind);
    encode_name(stream, &event.cause);
    for (uint32_t i = 0; event.type == LULL_EVENT_PAUSE && i < event.pause.phase_count; i++)
        encode_name(stream, &event.pause.phases[i].name);
    return event;
}

void lull_stream_put(lull_stream *stream, const lull_event *event) {
    stream->draft.kind = NULL;
    /* Pairs with the tool's release, after which it no longer reads those events or the origin. */
    uint64_t written = stream->written,
             unread = written - __atomic_load_n(&stream->read, __ATOMIC_ACQUIRE);
    if (unread >= stream->capacity) {
        stream->totals.stats.events_dropped++;
        return;
    }
    if (!unread) stream->origin = written;
    ring_of(stream)[(written - stream->origin) % stream->capacity] = encoded(stream, event);
    __atomic_store_n(&stream->written, written + 1, __ATOMIC_RELEASE);
}

void lull_stream_draft(lull_stream *stream, const lull_event *event) {
    stream->draft = encoded(stream, event);
}

void lull_stream_count_heap(lull_stream *stream) {
    stream->unsettled_heaps++;
    /* Pairs with the tool's acquire, before it reads the description. */
    __atomic_store_n(&stream->heaps, stream->heaps + 1, __ATOMIC_RELEASE);
}

static void raise_to(uint64_t *largest, uint64_t value) {
    if (value > *largest) *largest = value;
}

void lull_stream_add_stats(lull_stream *stream, lull_stats *reported, const lull_stats *now) {
    lull_stats *total = &stream->totals.stats;
    total->collections.young += now->collections.young - reported->collections.young;
    total->collections.mixed += now->collections.mixed - reported->collections.mixed;
    total->collections.concurrent += now->collections.concurrent - reported->collections.concurrent;
    total->collections.full += now->collections.full - reported->collections.full;
    total->allocated_bytes += now->allocated_bytes - reported->allocated_bytes;
    total->pause_cpu_ns += now->pause_cpu_ns - reported->pause_cpu_ns;
    total->concurrent_cpu_ns += now->concurrent_cpu_ns - reported->concurrent_cpu_ns;
    total->mutator_samples += now->mutator_samples - reported->mutator_samples;
    total->barrier_samples += now->barrier_samples - reported->barrier_samples;
    raise_to(&total->capacity_bytes, now->capacity_bytes);
    raise_to(&total->peak_live_bytes, now->peak_live_bytes);
    total->committed_bytes = now->committed_bytes;
    total->live_bytes = now->live_bytes;
    *reported = *now;
}

uint64_t *lull_stream_counter(lull_stream *stream, const char *name) {
    lull_stream_totals *totals = &stream->totals;
    lull_stream_text text = lull_stream_name(stream, name);
    for (uint32_t i = 0; i < totals->counter_count; i++)
        if (totals->counters[i].name == text) return &totals->counters[i].value;
    if (totals->counter_count == LULL_MAX_COUNTERS) return NULL;
    totals->counters[totals->counter_count].name = text;
    return &totals->counters[totals->counter_count++].value;
}

bool lull_is_measured(void) {
    if (!lull_stream_enter()) return false;
    lull_stream_leave();
    return true;
}

void lull_report_failure(const lull_error *error) {
    lull_stream *stream = lull_stream_enter();
    if (!stream) return;
    lull_error *first = error->status == LULL_CORRUPT         ? &stream->corruption
                        : error->status == LULL_OUT_OF_MEMORY ? &stream->shortage
                                                              : &stream->refusal;
    if (first->status == LULL_OK) *first = *error;
    lull_stream_leave();
}
