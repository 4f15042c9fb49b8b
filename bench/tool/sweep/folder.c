/* The folder of results: who may write to it, and what may be in it. */
#include "build.h"
#include "sweep.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define INDEX "sweep.index"
#define LOCK "sweep.lock"

/* A whole sweep locks all bytes of the file, and a single run one of them. The kernel lets go when
 * the process ends, however it does. */
static void lock(sweep *self, int how, off_t start, off_t length) {
    g_autofree char *path = g_build_filename(self->folder, LOCK, NULL);
    struct flock range = {.l_type = F_WRLCK, .l_start = start, .l_len = length};
    self->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (self->lock >= 0 && fcntl(self->lock, how, &range) == 0) return;
    if (self->lock >= 0 && (errno == EAGAIN || errno == EACCES))
        quit(EXIT_SYSTEM, "another sweep is using %s", self->folder);
    quit(EXIT_SYSTEM, "cannot lock %s: %s", path, g_strerror(errno));
}

void folder_unlock(const sweep *self) { close(self->lock); }

/* A missing or damaged index reads as an empty one, since the records say the same. */
static void load_index(sweep *self) {
    g_autofree char *path = g_build_filename(self->folder, INDEX, NULL);
    g_autoptr(json_t) index = json_load_file(path, 0, NULL);
    self->points_index = json_object();
    self->censuses = json_object();
    json_object_update(self->points_index, json_object_get(index, "points"));
    json_object_update(self->censuses, json_object_get(index, "censuses"));
}

void folder_save_index(const sweep *self) {
    g_autofree char *path = g_build_filename(self->folder, INDEX, NULL);
    g_autoptr(json_t) index =
        json_pack("{sO sO}", "points", self->points_index, "censuses", self->censuses);
    write_json(path, index);
}

static const point *point_with(const sweep *self, const json_t *config) {
    for (guint i = 0; i < self->points->len; i++) {
        const point *each = self->points->pdata[i];
        if (json_equal(each->config, config)) return each;
    }
    return NULL;
}

/* So that further repeats get the heap of the earlier ones, even if the index was lost. */
static void adopt_census(sweep *self, const point *owner, const json_t *record) {
    uint64_t bytes = count_at(record, basis_keys[owner->multiple.basis]);
    if (bytes) census_keep(self, owner, bytes);
}

static void admit_record(sweep *self, const char *path, const json_t *record) {
    if (count_at(record, "format") > RECORD_FORMAT)
        quit(EXIT_USAGE, "%s has format %ju, and this lull knows only %d", path,
             (uintmax_t)count_at(record, "format"), RECORD_FORMAT);
    const json_t *config = json_object_get(record, "config");
    const point *owner = point_with(self, config);
    if (!owner)
        quit(EXIT_USAGE,
             "%s is a result of other options (%s). Keep those in the lists, or use another --out",
             path, describe(config));
    g_autoptr(json_t) build = build_of(owner->settings);
    if (!same_build(record, build))
        quit(EXIT_USAGE,
             "%s is a result of another build of lull or a module, or of a file that has changed. "
             "Use another --out",
             path);
    const char *ended = text_at(record, "outcome");
    if (g_str_equal(ended, outcome_names[OUTCOME_TIMEOUT]) &&
        count_at(record, "time_limit_ns") != self->time_limit_ns)
        quit(EXIT_USAGE, "%s timed out under another --time-limit, %s. Delete it to run it again",
             path, lull_format_time(count_at(record, "time_limit_ns")).text);
    adopt_census(self, owner, record);
    count_outcome(self, ended);
    ballots_add(self->checksums, record, path);
}

static void admit_file(sweep *self, const char *name) {
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    g_autoptr(json_t) record = json_load_file(path, 0, NULL);
    bool is_record = g_strcmp0(text_at(record, "type"), RECORD_TYPE) == 0;
    if (is_record && (text_at(record, "outcome") || count_at(record, "format") > RECORD_FORMAT))
        admit_record(self, path, record);
    else if (g_regex_match_simple("-[0-9a-f]{16}-[0-9]+\\.json$", name, 0, 0))
        quit(EXIT_USAGE, "%s is damaged. Delete it to run it again", path);
    else
        fprintf(stderr, "lull: skipping %s, which is no result of a sweep\n", path);
}

void folder_take(sweep *self, const char *path) {
    make_folder(path);
    self->folder = absolute_path(path);
    lock(self, F_SETLK, 0, 0);
    load_index(self);

    GError *error = NULL;
    g_autoptr(GDir) files = g_dir_open(self->folder, 0, &error);
    if (!files) quit(EXIT_SYSTEM, "%s", error->message);
    for (const char *name; (name = g_dir_read_name(files));)
        if (g_str_has_suffix(name, ".json")) admit_file(self, name);

    json_object_clear(self->points_index);
    for (guint i = 0; i < self->points->len; i++) {
        const point *each = self->points->pdata[i];
        g_autofree char *key = digest_of_object(each->settings);
        json_t *entry = build_of(each->settings);
        json_object_set(entry, "config", each->config);
        json_object_set_new(self->points_index, key, entry);
    }
    folder_save_index(self);
}

void folder_join(sweep *self, const char *path) {
    point *only = self->points->pdata[0];
    g_autofree char *key = digest_of_object(only->settings);
    self->folder = absolute_path(path);
    lock(self, F_SETLKW, (off_t)(g_str_hash(key) + self->only_repeat), 1);
    load_index(self);

    const json_t *entry = json_object_get(self->points_index, key);
    g_autoptr(json_t) build = build_of(only->settings);
    if (entry && !same_build(entry, build))
        quit(EXIT_USAGE, "the sweep in %s is of another build of lull or a module", self->folder);
    if (!entry || (only->multiple.factor > 0 && !census_recall(self, only)))
        quit(EXIT_USAGE, "the sweep in %s has other options; --print-commands gives its runs",
             self->folder);
    /* What a module is called depends on what else the sweep has. */
    json_object_update(only->config, json_object_get(entry, "config"));
}
