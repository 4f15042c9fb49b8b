#include "record.h"
#include "tool/measure/saturation.h"
#include "tool/run/plan.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEWEST_FORMAT = 1 };

/* 13 days, or a petabyte: beyond any run, and far from overflow. */
#define LIMIT ((int64_t)1 << 50)

struct column {
    struct column *next;
    int64_t values[];
};

#define REJECT(self, ...) lull_fail(&(self)->problem, LULL_INVALID, __VA_ARGS__)
#define UNPACK(self, object, ...)                                                                  \
    (json_unpack_ex(object, &unpacking, 0, __VA_ARGS__) == 0 ||                                    \
     REJECT(self, "malformed: %s", unpacking.text))

/* Exactly `count` integers from `least` to below `end`; if not, the record has a problem. */
static int64_t *column(record *self, const json_t *table, const char *name, size_t count,
                       int64_t least, int64_t end) {
    const json_t *array = json_object_get(table, name);
    struct column *copy = must_have(calloc(1, sizeof *copy + count * sizeof *copy->values));
    copy->next = self->columns;
    self->columns = copy;
    bool sound = json_is_array(array) && json_array_size(array) == count;
    for (size_t i = 0; sound && i < count; i++) {
        const json_t *entry = json_array_get(array, i);
        int64_t value = copy->values[i] = json_integer_value(entry);
        sound = json_is_integer(entry) && value >= least && value < end;
    }
    if (!sound) REJECT(self, "malformed: the timeline's column '%.40s'", name);
    return copy->values;
}

static int64_t *amounts(record *self, const json_t *table, const char *name, size_t count) {
    return column(self, table, name, count, 0, LIMIT);
}

static size_t rows(const json_t *table, const char *name) {
    return json_array_size(json_object_get(table, name));
}

static void read_pauses(record *self, const json_t *table) {
    size_t count = rows(table, "ns");
    json_t *phases = json_object_get(table, "phase_ns"), *unused;
    pause_table *pauses = &self->pauses;
    *pauses = (pause_table){
        .count = count,
        .start_ns = column(self, table, "start_ns", count, -LIMIT, LIMIT),
        .ns = amounts(self, table, "ns", count),
        .kind = column(self, table, "kind", count, 0, (int64_t)json_array_size(self->names)),
        .predicted_ns = amounts(self, table, "predicted_ns", count),
        .used_before = amounts(self, table, "used_before", count),
        .used_after = amounts(self, table, "used_after", count),
        .cpu_ns = json_object_get(table, "cpu_ns") ? amounts(self, table, "cpu_ns", count) : NULL,
        .phases = must_allocate(json_object_size(phases) * sizeof *pauses->phases)};
    const char *name;
    json_object_foreach (phases, name, unused) {
        pauses->phases[pauses->phase_count++] =
            (struct phase_column){name, amounts(self, phases, name, count)};
    }
}

static void read_stalls(record *self, const json_t *table) {
    size_t count = rows(table, "ns");
    self->stalls = (pause_table){
        .count = count,
        .start_ns = column(self, table, "start_ns", count, -LIMIT, LIMIT),
        .ns = amounts(self, table, "ns", count),
        .kind = column(self, table, "kind", count, 0, (int64_t)json_array_size(self->names)),
        .thread = amounts(self, table, "thread", count)};
}

static void read_occupancy(record *self, const json_t *table) {
    size_t count = rows(table, "at_ns");
    self->occupancy = (occupancy_table){count, amounts(self, table, "at_ns", count),
                                        amounts(self, table, "used_bytes", count)};
}

static double option_in_force(const json_t *result, const char *name) {
    const char *text = json_string_value(json_object_get(json_object_get(result, "options"), name));
    uint64_t value = 0;
    return text && lull_option_parse(lull_option_find(plan_options, name), text, &value, NULL)
               ? (double)value
               : NAN;
}

/* Results of 0.2.0 and before do not say, but have what it takes to tell. */
static void read_rate(record *self, const json_t *result) {
    const json_t *achieved = json_object_get(result, "achieved_rate");
    self->steps = json_number_value(json_object_get(result, "steps"));
    double steps = self->steps / option_in_force(result, "threads");
    self->achieved_rate = !self->latency.count ? NAN
                          : achieved           ? json_number_value(achieved)
                                               : steps / self->wall_s;
    self->saturated = achieved
                          ? json_is_true(json_object_get(result, "saturated"))
                          : self->latency.count &&
                                is_saturated(steps / option_in_force(result, "rate"), self->wall_s);
}

static void read_cpu_split(record *self, const json_t *split) {
    static const char *const parts[CPU_PARTS] = {"mutator", "barriers", "pauses", "concurrent"};
    for (size_t i = 0; i < CPU_PARTS; i++) {
        const json_t *part = json_object_get(split, parts[i]);
        double seconds = self->cpu_split_s[i] =
            json_is_number(part) ? json_number_value(part) : NAN;
        bool is_optional = !split || json_is_null(split) || i == CPU_BARRIERS;
        if (isnan(seconds) ? !is_optional : seconds < 0 || seconds >= (double)LIMIT)
            REJECT(self, "malformed: '%s' in the split of CPU time", parts[i]);
    }
}

static void read_latency(record *self, const json_t *table) {
    size_t count = rows(table, "count");
    self->latency = (latency_table){count, amounts(self, table, "up_to_ns", count),
                                    amounts(self, table, "count", count)};
}

static bool all_strings(const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!json_is_string(json_array_get(array, i))) return false;
    return json_is_array(array);
}

static void read_map(record *self, json_t *object) {
    struct region_map *map = &self->map;
    json_error_t unpacking;
    json_t *table;
    if (!UNPACK(self, object, "{sI sI so so}", "regions", &map->regions, "cells", &map->cells,
                "changes", &map->changes, "chosen", &table))
        return;
    if (map->cells < 1 || map->cells > MAX_CELLS || map->cells > map->regions ||
        !all_strings(map->changes) || json_array_size(map->changes) != self->pauses.count)
        REJECT(self, "malformed: the map of the heap");
    size_t count = rows(table, "pause");
    map->chosen =
        (chosen_table){count,
                       column(self, table, "pause", count, 0, (int64_t)self->pauses.count),
                       column(self, table, "region", count, 0, map->regions),
                       amounts(self, table, "live_bytes", count),
                       amounts(self, table, "reclaimable_bytes", count),
                       amounts(self, table, "predicted_ns", count),
                       amounts(self, table, "real_ns", count)};
}

static void read_result(record *self, json_t *result) {
    json_error_t unpacking;
    json_t *timeline = json_object_get(result, "timeline");
    if (!UNPACK(self, result, "{sF sF sI sI s{so sI}}", "wall_s", &self->wall_s, "cpu_s",
                &self->cpu_s, "events_dropped", &self->events_dropped, "heap_bytes",
                &self->heap_bytes, "timeline", "names", &self->names, "target_ns",
                &self->target_ns))
        return;
    if (self->wall_s <= 0 || self->wall_s * 1e9 >= (double)LIMIT || self->cpu_s < 0 ||
        self->cpu_s >= (double)LIMIT || self->events_dropped < 0 || !all_strings(self->names))
        REJECT(self, "malformed: the result's times, counts or names");
    self->latency_max_ms =
        json_number_value(json_object_get(json_object_get(result, "latency_ms"), "max"));
    read_pauses(self, json_object_get(timeline, "pauses"));
    read_stalls(self, json_object_get(timeline, "stalls"));
    read_latency(self, json_object_get(timeline, "latency"));
    read_rate(self, result);
    read_cpu_split(self, json_object_get(result, "cpu_split_s"));
    self->disturbed = json_is_true(json_object_get(result, "disturbed"));
    self->barrier_shape = json_string_value(json_object_get(result, "barrier_shape"));
    if (json_object_get(timeline, "occupancy"))
        read_occupancy(self, json_object_get(timeline, "occupancy"));
    json_t *map = json_object_get(timeline, "map");
    if (json_is_object(map)) read_map(self, map);
}

static void read_run(record *self) {
    json_error_t unpacking;
    const char *name, *workload, *collector;
    json_t *value;
    if (!UNPACK(self, self->json.root, "{ss ss ss sI so s{} so s{ss ss}}", "version",
                &self->version, "build", &self->build, "outcome", &self->outcome, "repeat",
                &self->repeat, "machine", &self->machine, "machine", "config", &self->config,
                "config", "workload", &workload, "collector", &collector))
        return;
    json_object_foreach (self->config, name, value) {
        if (!json_is_string(value)) REJECT(self, "malformed: the option '%.40s'", name);
    }
    self->heap_bytes = json_integer_value(json_object_get(self->json.root, "heap_bytes"));
    self->simulated = json_is_true(json_object_get(self->json.root, "simulated"));
    self->message = json_string_value(json_object_get(self->json.root, "message"));
    self->completed = strcmp(self->outcome, "ok") == 0;
    if (self->completed) read_result(self, json_object_get(self->json.root, "result"));
}

static bool parse(record *self, const char *path) {
    /* Without blocking, in case it is a pipe. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return REJECT(self, "%s", strerror(errno));
    struct stat file;
    json_error_t error;
    if (fstat(fd, &file) || !S_ISREG(file.st_mode)) {
        REJECT(self, "not a regular file");
    } else {
        self->json = document_read(fd, &error);
        if (!self->json.root) REJECT(self, "truncated, or not JSON (at byte %d)", error.position);
    }
    close(fd);
    return self->json.root;
}

record_status record_read(record *self, const char *path) {
    *self = (record){0};
    if (!parse(self, path)) return RECORD_BAD;
    const char *type = json_string_value(json_object_get(self->json.root, "type"));
    json_int_t format = json_integer_value(json_object_get(self->json.root, "format"));
    if (!type || strcmp(type, "lull-run") != 0 || format < 1) {
        REJECT(self, "not a result of lull sweep");
    } else if (format > NEWEST_FORMAT) {
        REJECT(self, "it has format %lld, and this lull reads up to format %d", format,
               NEWEST_FORMAT);
        return RECORD_TOO_NEW;
    } else {
        read_run(self);
    }
    return self->problem.status == LULL_OK ? RECORD_GOOD : RECORD_BAD;
}

void record_free(record *self) {
    for (struct column *next; self->columns; self->columns = next) {
        next = self->columns->next;
        free(self->columns);
    }
    free(self->pauses.phases);
    document_free(&self->json);
}
