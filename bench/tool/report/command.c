/* lull report: a table, a CSV file and a page from the results of sweeps. */
#include "export/export.h"
#include "tool/sweep/work.h"
#include <argp.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POOL_HOSTS = 256, BASELINE, EXPORT };

typedef struct request {
    char **folders;
    size_t folder_count;
    char *out, *baseline, *export;
    bool pool_hosts;
} request;

typedef struct output {
    const char *name;
    void (*print)(const report *, FILE *);
    char *path, *draft;
} output;

static error_t take(int key, char *text, struct argp_state *state) {
    request *self = state->input;
    if (key == 'o') {
        self->out = text;
    } else if (key == BASELINE) {
        self->baseline = text;
    } else if (key == EXPORT) {
        if (!*text) argp_error(state, "--export needs a folder");
        self->export = text;
    } else if (key == POOL_HOSTS) {
        self->pool_hosts = true;
    } else if (key == ARGP_KEY_ARGS) {
        self->folders = state->argv + state->next;
        self->folder_count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name a folder that lull sweep wrote");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool write_draft(const output *file, const report *results) {
    FILE *out = fopen(file->draft, "we");
    if (!out) return false;
    file->print(results, out);
    bool written = fflush(out) == 0 && !ferror(out) && fsync(fileno(out)) == 0;
    return fclose(out) == 0 && written;
}

static _Noreturn void give_up(const output *files, size_t count, const char *path) {
    lull_error error;
    lull_fail(&error, LULL_SYSTEM, "cannot write %.200s: %s", path, strerror(errno));
    for (size_t i = 0; i < count; i++) unlink(files[i].draft);
    die(&error);
}

/* No file is replaced until all are whole, so a full disk leaves the earlier report as it was. */
static void write_outputs(const report *results, const char *folder) {
    output files[] = {{"report.csv", print_csv}, {"report.html", print_page}};
    size_t count = sizeof files / sizeof *files;
    if (mkdir(folder, 0777) && errno != EEXIST) give_up(files, 0, folder);
    for (size_t i = 0; i < count; i++) {
        files[i].path = text_of("%s/%s", folder, files[i].name);
        files[i].draft = text_of("%s/.%s.%d", folder, files[i].name, getpid());
        if (!write_draft(&files[i], results)) give_up(files, i + 1, files[i].path);
    }
    for (size_t i = 0; i < count; i++)
        if (rename(files[i].draft, files[i].path)) give_up(files, count, files[i].path);
    print_table(results, stdout);
    for (size_t i = 0; i < count; i++) {
        fputs("Wrote ", stdout);
        print_for_shell(files[i].path);
        putchar('\n');
        free(files[i].path);
        free(files[i].draft);
    }
}

int command_report(int argc, char **argv) {
    static char command[] = "lull report";
    static const struct argp_option options[] = {
        {"out", 'o', "DIR", 0,
         "Where to write report.html and report.csv (default: the first DIR)"},
        {"baseline", BASELINE, "NAME", 0,
         "The collector, or series, to compare the others with (default: the best in each "
         "workload)"},
        {"export", EXPORT, "DIR", 0,
         "Also write each table as LaTeX and each chart as PDF there, with captions and data"},
        {"pool-hosts", POOL_HOSTS, NULL, 0,
         "Count machines that differ only in their host name as one, as on a cluster"},
        {0}};
    request asked = {0};
    argv[0] = command;
    argp_parse(&(struct argp){options, take, "DIR...",
                              "Compare the results of sweeps: print a table, and write a CSV file "
                              "and a page of charts that works offline.\vThe exit status is 4 if "
                              "runs of the same work have different checksums."},
               argc, argv, 0, NULL, &asked);

    report results = {.pool_hosts = asked.pool_hosts};
    report_load(&results, asked.folders, asked.folder_count);
    if (!results.runs) die(&(lull_error){LULL_INVALID, "found no result of lull sweep there"});
    report_name_groups(&results);
    if (asked.baseline) report_choose_baseline(&results, asked.baseline);
    report_arrange(&results);
    write_outputs(&results, asked.out ? asked.out : asked.folders[0]);
    if (asked.export) export_report(&results, asked.export);
    fflush(stdout);
    dissenters_print(results.dissenters);
    int status = json_object_size(results.dissenters) ? EXIT_CORRUPT : 0;
    report_free(&results);
    return status;
}
