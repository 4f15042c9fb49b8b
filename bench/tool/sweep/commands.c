/* Runs as shell commands, for GNU parallel and for Slurm. */
#include "build.h"
#include "sweep.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Slurm limits the size of a script too, to 4 MiB unless it is told otherwise. */
enum { MAX_SCRIPT_BYTES = 2 << 20, SPARE_MINUTES = 2 };

/* A sweep of one run, which works from any folder. */
static char *command_for(const sweep *self, run each) {
    g_autoptr(json_t) settings = json_deep_copy(each.point->settings);
    bool has_arguments = text_at(settings, "arguments");
    if (!has_arguments) set_text(settings, "workloads", text_at(settings, "workload"));
    set_text(settings, "out", self->folder);
    json_object_set_new(settings, "time-limit", json_sprintf("%" PRIu64 "ns", self->time_limit_ns));
    json_object_set_new(settings, "order-seed", json_sprintf("%" PRIu64, self->order_seed));
    json_object_set_new(settings, "only-repeat", json_sprintf("%" PRIu64, each.repeat));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* A program's arguments may be paths from this folder. */
    g_autofree char *here = g_get_current_dir();
    if (has_arguments) g_strv_builder_add_many(builder, "env", "-C", here, NULL);
    g_strv_builder_add_many(builder, tool_path(), "sweep", NULL);
    add_settings(builder, settings);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    for (char **word = words; *word; word++) {
        g_autofree char *bare = *word;
        if (strchr(bare, '\n')) quit(EXIT_USAGE, "'%s' does not fit on one line", bare);
        *word = g_shell_quote(bare);
    }
    return g_strjoinv(" ", words);
}

void print_commands(const sweep *self, const GArray *runs) {
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *command = command_for(self, g_array_index(runs, run, i));
        puts(command);
    }
}

/* What it printed. Its complaints go straight to stderr. */
static char *output_of(char **command) {
    char *output = NULL;
    int status = 0;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status,
                      &error) ||
        !g_spawn_check_wait_status(status, &error))
        quit(EXIT_SYSTEM, "Slurm's %s failed: %s", command[0], error->message);
    return output;
}

/* Two settings of the cluster limit it. */
static guint64 longest_array(void) {
    g_auto(GStrv) command = g_strsplit("scontrol show config", " ", -1);
    g_autofree char *config = output_of(command);
    g_autoptr(GRegex) limit =
        g_regex_new("(?:MaxArraySize|max_array_tasks) *= *\\K\\d+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    guint64 longest = G_MAXUINT;
    for (g_regex_match(limit, config, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 0);
        longest = MIN(longest, g_ascii_strtoull(digits, NULL, 10));
    }
    if (!longest) quit(EXIT_SYSTEM, "this cluster allows no job arrays; try --print-commands");
    return longest;
}

/* Paths stay out of the #SBATCH lines, which are not quoted as a shell's are. */
static GString *script_head(const sweep *self) {
    GString *script = g_string_new(NULL);
    g_string_printf(script,
                    "#!/bin/sh\n"
                    "#SBATCH --job-name=lull --nodes=1 --exclusive --mem=0\n"
                    "#SBATCH --time=%" PRIu64 "\n"
                    "case $SLURM_ARRAY_TASK_ID in\n",
                    self->time_limit_ns / UINT64_C(60000000000) + SPARE_MINUTES);
    return script;
}

/* Slurm reads patterns such as %j in the whole path, and none at all in one with a backslash. */
static char *output_option(const char *logs) {
    if (strchr(logs, '\\'))
        quit(EXIT_USAGE, "Slurm cannot write logs to %s, which has a backslash", logs);
    g_autoptr(GString) option = g_string_new(logs);
    g_string_replace(option, "%", "%%", 0);
    return g_shell_quote(g_string_append(g_string_prepend(option, "--output="), "/%A_%a.log")->str);
}

static void submit(const sweep *self, const char *script, guint tasks, const char *options) {
    g_autofree char *logs = g_build_filename(self->folder, "slurm", NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script, -1);
    g_autofree char *path = text_of("%s/%.16s.sh", logs, digest);
    g_autofree char *array = text_of("--array=0-%u", tasks - 1);
    g_autofree char *output = output_option(logs);
    g_autofree char *sbatch = text_of("sbatch --parsable %s %s %s", array, output, options);
    g_auto(GStrv) start = NULL;
    GError *error = NULL;
    if (!g_shell_parse_argv(sbatch, NULL, &start, &error))
        quit(EXIT_USAGE, "--slurm: %s", error->message);
    make_folder(logs);
    write_text(path, script);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)start);
    g_strv_builder_add_many(words, "--chdir", logs, path, NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autofree char *job = output_of(command);
    printf("submitted job array %s with %u runs\n", g_strstrip(job), tasks);
}

void submit_to_slurm(const sweep *self, const GArray *runs, const char *sbatch_options) {
    guint64 longest = longest_array();
    for (guint next = 0; next < runs->len;) {
        g_autoptr(GString) script = script_head(self);
        guint tasks = 0;
        while (next < runs->len && tasks < longest && script->len < MAX_SCRIPT_BYTES) {
            g_autofree char *command = command_for(self, g_array_index(runs, run, next++));
            g_string_append_printf(script, "%u) exec %s ;;\n", tasks++, command);
        }
        submit(self, g_string_append(script, "esac\n")->str, tasks, sbatch_options);
    }
}
