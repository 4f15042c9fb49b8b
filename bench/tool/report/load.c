/* Threads read and measure the files, one at a time each, and add them in the order of their
 * names. So memory does not grow with the input, and the same input gives the same report. */
#include "report.h"
#include "tool/sweep/work.h"
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 8 };

typedef struct loader {
    report *into;
    char **paths;
    size_t count;
    atomic_size_t taken;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn;
    bool is_quiet;
} loader;

static int is_result(const struct dirent *entry) {
    return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

static void list_folder(loader *self, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_result, versionsort);
    if (count < 0) {
        lull_error error;
        lull_fail(&error, LULL_INVALID, "cannot read the folder %.200s: %s", folder,
                  strerror(errno));
        die(&error);
    }
    self->paths =
        must_have(reallocarray(self->paths, self->count + (size_t)count + 1, sizeof(char *)));
    for (int i = 0; i < count; i++) {
        self->paths[self->count++] = text_of("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

/* JSON takes only UTF-8, which a file's name need not be. */
static json_t *string_of_bytes(const char *bytes) {
    json_t *string = json_string(bytes);
    if (string) return string;
    char *ascii = text_of("%s", bytes);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80) *at = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static void complain(const char *verb, const char *path, const char *reason) {
    char *line = text_of("lull: %s %s: %s", verb, path, reason);
    print_plain(line, stderr);
    fputc('\n', stderr);
    free(line);
}

static void skip(const loader *self, const char *path, const char *reason) {
    if (!self->is_quiet) complain("skipped", path, reason);
    json_array_append_new(self->into->skipped, json_pack("{so so}", "file", string_of_bytes(path),
                                                         "reason", string_of_bytes(reason)));
}

static void load_file(loader *self, size_t index) {
    const char *path = self->paths[index];
    record run;
    double figures[FIGURES];
    record_status status = record_read(&run, path);
    const json_t *dissent = json_object_get(self->into->dissenters, path);
    if (dissent) {
        run.completed = false;
        run.outcome = text_at(dissent, "outcome");
        run.message = text_at(dissent, "message");
    }
    if (status == RECORD_GOOD && run.completed) measure(&run, figures);

    pthread_mutex_lock(&self->lock);
    while (self->turn != index) pthread_cond_wait(&self->turn_changed, &self->lock);
    if (status == RECORD_TOO_NEW) {
        complain("refused", path, run.problem.message);
        die(&(lull_error){LULL_INVALID, "no report was written; use a newer lull"});
    }
    if (status == RECORD_BAD)
        skip(self, path, run.problem.message);
    else if (!report_add(self->into, &run, figures))
        skip(self, path, "a copy of a run that was read before");
    else if (run.completed)
        ballots_add(self->into->ballots, run.json.root, path);
    self->turn++;
    pthread_cond_broadcast(&self->turn_changed);
    pthread_mutex_unlock(&self->lock);
    record_free(&run);
}

static void *load_files(void *argument) {
    loader *self = argument;
    for (size_t index; (index = self->taken++) < self->count;) load_file(self, index);
    return NULL;
}

static void load_folders(report *self, char **folders, size_t count) {
    self->ballots = json_object();
    self->setups = json_array();
    self->skipped = json_array();
    self->group_keys = json_object();
    loader files = {self, .lock = PTHREAD_MUTEX_INITIALIZER,
                    .turn_changed = PTHREAD_COND_INITIALIZER, .is_quiet = self->dissenters};
    for (size_t i = 0; i < count; i++) list_folder(&files, folders[i]);
    self->files = files.count;

    cpu_set_t cores;
    int wanted = sched_getaffinity(0, sizeof cores, &cores) ? MAX_THREADS : CPU_COUNT(&cores);
    pthread_t others[MAX_THREADS];
    int started = 0;
    while (started + 1 < wanted && started + 1 < MAX_THREADS &&
           pthread_create(&others[started], NULL, load_files, &files) == 0)
        started++;
    load_files(&files);
    while (started) pthread_join(others[--started], NULL);

    while (files.count) free(files.paths[--files.count]);
    free(files.paths);
}

/* A run cannot be taken out of a mean again, so if any dissents, all are read a second time. */
void report_load(report *self, char **folders, size_t count) {
    documents_prepare();
    load_folders(self, folders, count);
    json_t *dissenters = ballots_dissenters(self->ballots);
    if (!json_object_size(dissenters)) {
        self->dissenters = dissenters;
        return;
    }
    report_free(self);
    *self = (report){.pool_hosts = self->pool_hosts, .dissenters = dissenters};
    load_folders(self, folders, count);
}
