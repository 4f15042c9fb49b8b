/* What "2x" is twice of. */
#include "build.h"
#include "sweep.h"
#include "tool/arguments/arguments.h"
#include <stdio.h>

/* A census collects far more often than a run does. */
enum { CENSUS_PATIENCE = 10 };

char *census_key(const point *each) {
    g_autoptr(json_t) facts = build_of(each->live_settings);
    json_object_set(facts, "of", each->live_settings);
    return digest_of_object(facts);
}

/* Always under the default collector, so that the answer does not depend on the lists. */
static json_t *measure(const sweep *self, const point *each) {
    g_autofree char *what = describe(each->live_settings);
    fprintf(stderr, "measuring the live data of %s: ", what);
    g_autoptr(json_t) settings = json_deep_copy(each->live_settings);
    set_text(settings, "census", "on");
    if (is_of_program(settings)) set_text(settings, "collector", DEFAULT_COLLECTOR);
    g_auto(GStrv) command = run_command(settings, 0);
    g_auto(child) ended =
        child_run(command, is_of_program(settings), CENSUS_PATIENCE * self->time_limit_ns);
    if (ended.outcome != OUTCOME_OK) {
        fprintf(stderr, "%s\n%s\n", outcome_names[ended.outcome], ended.message);
        quit(EXIT_SYSTEM, "the live data is not known, so give --heap as a size");
    }
    uint64_t bytes = MAX(count_at(ended.result, "peak_live_bytes"), 1);
    fprintf(stderr, "%s\n", lull_format_size(bytes).text);
    return json_pack("{sO sI}", "of", each->live_settings, "peak_live_bytes", (json_int_t)bytes);
}

void census_size_heaps(sweep *self) {
    for (guint i = 0; i < self->points->len; i++) {
        point *each = self->points->pdata[i];
        if (each->multiple == 0) continue;
        g_autofree char *key = census_key(each);
        if (!count_at(json_object_get(self->censuses, key), "peak_live_bytes")) {
            json_object_set_new(self->censuses, key, measure(self, each));
            folder_save_index(self);
        }
        each->peak_live_bytes = count_at(json_object_get(self->censuses, key), "peak_live_bytes");
        point_try(each);
    }
}
