#include "jvm_line.h"
#include "tool/tool.h"
#include <lull/hotspot.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct log_request {
    bool is_wanted, has_ages;
    char *path; /* NULL for the terminal. */
} log_request;

static void name_file(log_request *log, const char *name) {
    GString *path = g_string_new(name);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *pid = text_of("%d", getpid()), *time = g_date_time_format(now, "%F_%H-%M-%S");
    g_string_replace(path, "%p", pid, 0);
    g_string_replace(path, "%t", time, 0);
    g_string_replace(path, "\"", "", 0);
    g_free(log->path);
    log->path = g_string_free(path, false);
}

/* -Xlog:SELECTION:OUTPUT:DECORATORS. Returns false if it asks for nothing of the collector. */
static bool read_xlog(log_request *log, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    if (!parts[0] || !g_regex_match_simple("(^|,)(gc|all)\\b(?![^,]*=off)", parts[0], 0, 0))
        return false;
    log->has_ages |= g_regex_match_simple("\\bage\\b", parts[0], 0, 0);
    const char *output = parts[1];
    if (output && *output && !g_str_equal(output, "stdout") && !g_str_equal(output, "stderr"))
        name_file(log, output + (g_str_has_prefix(output, "file=") ? strlen("file=") : 0));
    return true;
}

/* Returns whether the flag asks for a log. */
static bool read_log_flag(log_request *log, const lull_hotspot_flag *flag, const char *value) {
    bool names_file = g_str_equal(flag->name, "Xloggc:");
    if (names_file) name_file(log, value);
    bool asks = names_file || (g_str_equal(flag->name, "Xlog:") && read_xlog(log, value));
    log->is_wanted |= asks;
    return asks;
}

static const lull_hotspot_flag *flag_in(const char *word, const char **value) {
    return lull_is_hotspot_flag(word) ? lull_hotspot_parse(word, value, NULL) : NULL;
}

/* As in a JVM, a file takes what the other flags would print. */
static void add_log_options(GPtrArray *words, const log_request *log) {
    for (guint i = words->len; log->path && i-- > 0;) {
        const char *value = NULL;
        const lull_hotspot_flag *flag = flag_in(words->pdata[i], &value);
        if (flag && g_strcmp0(flag->option, "print-log") == 0)
            g_free(g_ptr_array_steal_index(words, i));
    }
    if (log->has_ages) g_ptr_array_insert(words, 1, g_strdup("--log-ages=on"));
    if (log->path) g_ptr_array_insert(words, 1, g_strconcat("--gc-log=", log->path, NULL));
    if (log->is_wanted)
        g_ptr_array_insert(words, 1, g_strdup(log->path ? "--print-log=off" : "--print-log=on"));
}

jvm_line jvm_line_translate(char **words) {
    GPtrArray *kept = g_ptr_array_new();
    g_autoptr(GStrvBuilder) ignored = g_strv_builder_new();
    log_request log = {0};
    for (; *words && !g_str_equal(*words, "--"); words++) {
        const char *value = NULL;
        const lull_hotspot_flag *flag = flag_in(*words, &value);
        if (!flag || !lull_is_meaningless(flag))
            g_ptr_array_add(kept, g_strdup(*words));
        else if (!read_log_flag(&log, flag, value))
            g_strv_builder_add(ignored, *words);
    }
    add_log_options(kept, &log);
    g_free(log.path);
    for (; *words; words++) g_ptr_array_add(kept, g_strdup(*words));
    g_ptr_array_add(kept, NULL);
    return (jvm_line){(GStrv)g_ptr_array_free(kept, false), g_strv_builder_end(ignored)};
}

void jvm_line_warn(const jvm_line *self) {
    g_autofree char *all = g_strjoinv(" ", self->ignored);
    if (*all)
        fprintf(stderr, "lull: these flags have no meaning here: %s\n",
                g_strdelimit(all, "\n", ' '));
}

void jvm_line_clear(jvm_line *self) {
    g_strfreev(self->words);
    g_strfreev(self->ignored);
}
