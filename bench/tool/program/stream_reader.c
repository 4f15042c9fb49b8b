#include "stream_reader.h"
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t bytes_for(uint64_t capacity) {
    return sizeof(lull_stream) + capacity * sizeof(lull_event);
}

stream_reader stream_reader_new(uint64_t capacity) {
    shared_file file = shared_file_new("lull-stream", bytes_for(capacity));
    lull_stream *stream =
        mmap(NULL, bytes_for(capacity), PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
    must_have(stream == MAP_FAILED ? NULL : stream);
    uint64_t token = (uint64_t)g_random_int() << 32 | g_random_int();
    stream->greeting = (lull_stream_greeting){token, LULL_STREAM_VERSION, sizeof *stream};
    stream->capacity = capacity;
    return (stream_reader){file, stream, text_of("%" PRIx64 ":%s", token, file.path), capacity,
                           .texts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void stream_reader_clear(stream_reader *self) {
    munmap(self->stream, bytes_for(self->capacity));
    close(self->file.fd);
    g_free(self->address);
    g_hash_table_unref(self->texts);
}

/* Pairs with the release in lull_stream_count_heap. */
bool stream_has_description(const stream_reader *self) {
    return __atomic_load_n(&self->stream->heaps, __ATOMIC_ACQUIRE);
}

/* Returns `count` if it is no more than `most`. */
static uint32_t checked(stream_reader *self, uint64_t count, uint64_t most) {
    self->damaged |= count > most;
    return count > most ? 0 : (uint32_t)count;
}

const char *stream_text(stream_reader *self, lull_stream_text text) {
    if (!checked(self, text, LULL_STREAM_TEXT_BYTES - 1)) return NULL;
    char *known = g_hash_table_lookup(self->texts, GUINT_TO_POINTER(text));
    if (known) return known;
    const char *start = self->stream->texts + text;
    known = g_utf8_make_valid(start, (gssize)strnlen(start, LULL_STREAM_TEXT_BYTES - text));
    g_hash_table_insert(self->texts, GUINT_TO_POINTER(text), known);
    return known;
}

const char *stream_name(stream_reader *self, lull_stream_text text) {
    const char *name = stream_text(self, text);
    return name ? name : "?";
}

json_t *stream_options(stream_reader *self) {
    const lull_stream_description *description = &self->stream->description;
    json_t *options = json_object();
    for (uint32_t i = 0; i < checked(self, description->option_count, LULL_STREAM_OPTIONS); i++)
        set_text(options, stream_name(self, description->options[i].name),
                 stream_name(self, description->options[i].value));
    return options;
}

static void decode_name(stream_reader *self, const char **name) {
    *name = stream_name(self, (lull_stream_text)(uintptr_t)*name);
}

static void decode(stream_reader *self, lull_event *event) {
    event->type = checked(self, event->type, LULL_EVENT_TYPES - 1);
    decode_name(self, &event->kind);
    if (event->cause || event->type == LULL_EVENT_PAUSE) decode_name(self, &event->cause);
    if (event->type == LULL_EVENT_MAP)
        event->map.cells = checked(self, event->map.cells, LULL_MAP_CELLS);
    if (event->type != LULL_EVENT_PAUSE) return;
    lull_pause_details *pause = &event->pause;
    pause->phase_count = checked(self, pause->phase_count, LULL_MAX_PHASES);
    for (uint32_t i = 0; i < pause->phase_count; i++) decode_name(self, &pause->phases[i].name);
}

/* The acquire and the release pair with those in lull_stream_put. */
bool stream_next(stream_reader *self, lull_event *event) {
    lull_stream *stream = self->stream;
    uint64_t written = __atomic_load_n(&stream->written, __ATOMIC_ACQUIRE);
    if (!checked(self, written - self->read, self->capacity)) return false;
    *event = ((const lull_event *)(stream + 1))[(self->read - stream->origin) % self->capacity];
    __atomic_store_n(&stream->read, ++self->read, __ATOMIC_RELEASE);
    decode(self, event);
    return true;
}

bool stream_draft(stream_reader *self, lull_event *event) {
    *event = self->stream->draft;
    if (!event->kind) return false;
    decode(self, event);
    return true;
}

snapshot stream_totals(stream_reader *self) {
    const lull_stream_totals *totals = &self->stream->totals;
    const lull_stream_description *description = &self->stream->description;
    snapshot end = {.stats = totals->stats,
                    .counter_count = checked(self, totals->counter_count, LULL_MAX_COUNTERS),
                    .placement = {stream_name(self, description->numa_policy),
                                  stream_text(self, description->topology),
                                  checked(self, totals->node_count, LULL_MAX_NODES),
                                  .counts_copies = totals->counts_copies}};
    for (size_t i = 0; i < end.counter_count; i++)
        end.counters[i] =
            (lull_counter){stream_name(self, totals->counters[i].name), totals->counters[i].value};
    memcpy(end.placement.numbers, totals->node_numbers, sizeof totals->node_numbers);
    memcpy(end.placement.figures, totals->nodes, sizeof totals->nodes);
    return end;
}

static void make_valid(char *text, size_t room) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, room - 1));
    g_strlcpy(text, strlen(valid) < room ? valid : "?", room);
}

void stream_profile(stream_reader *self, lull_profile *profile) {
    *profile = self->stream->totals.profile;
    profile->account_count = checked(self, profile->account_count, LULL_MAX_ACCOUNTS);
    profile->lock_count = checked(self, profile->lock_count, LULL_MAX_LOCK_NAMES);
    profile->event_count = checked(self, profile->event_count, LULL_MAX_PERF_EVENTS);
    for (uint32_t i = 0; i < profile->account_count; i++) {
        make_valid(profile->accounts[i].kind, sizeof profile->accounts[i].kind);
        make_valid(profile->accounts[i].phase, sizeof profile->accounts[i].phase);
    }
    for (uint32_t i = 0; i < profile->event_count; i++)
        make_valid(profile->event_names[i], sizeof *profile->event_names);
    for (uint32_t i = 0; i < profile->lock_count; i++)
        make_valid(profile->locks[i].name, sizeof profile->locks[i].name);
}
