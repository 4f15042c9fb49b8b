#include "misfits.h"
#include <stdio.h>
#include <string.h>

/* A program's refusal comes only as text, so the library's wording is all there is to go by. */
bool blames_collector(const char *message) {
    return g_regex_match_simple(
        "does not use this option|has no (concurrent cycle|young generation)"
        "|cannot run a host with|only the default model allows",
        message, G_REGEX_RAW, 0);
}

bool blames_combination(const char *message) {
    return blames_collector(message) || strstr(message, " contradict each other: ");
}

static void note(const GPtrArray *alike) {
    const point *first = alike->pdata[0];
    g_autofree char *what = describe(first->config);
    g_autofree char *others = alike->len > 1 ? text_of(" and %u more", alike->len - 1) : NULL;
    fprintf(stderr, "lull: skipping %s%s: %s\n", what, others ? others : "", first->misfit);
}

void misfits_drop(GPtrArray *points) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_reason = g_hash_table_new(NULL, NULL);
    gsize count = 0;
    g_autofree point **all = (point **)g_ptr_array_steal(points, &count);
    for (gsize i = 0; i < count; i++) {
        const char *reason = all[i]->misfit;
        if (reason && !g_hash_table_contains(by_reason, reason)) {
            g_ptr_array_add(groups, g_ptr_array_new_with_free_func(point_free));
            g_hash_table_insert(by_reason, (void *)reason, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(reason ? g_hash_table_lookup(by_reason, reason) : points, all[i]);
    }
    for (guint i = 0; i < groups->len; i++) note(groups->pdata[i]);
    if (!points->len) quit(EXIT_USAGE, "no combination is left to run");
}
