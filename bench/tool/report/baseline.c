/* Which contender --baseline means. */
#include "report.h"
#include "tool/sweep/support.h"

static bool has_words(const char *contender, const char *name) {
    g_autofree char *all = g_ascii_strdown(contender, -1), *some = g_ascii_strdown(name, -1);
    g_auto(GStrv) own = g_strsplit(all, " ", -1), wanted = g_strsplit(some, " ", -1);
    for (char **word = wanted; *word; word++)
        if (!g_strv_contains((const char *const *)own, *word)) return false;
    return *name;
}

static _Noreturn void refuse(const char *name, const char *problem, json_t *contenders) {
    g_autoptr(GString) list = g_string_new("");
    const char *each;
    json_t *unused;
    json_object_foreach (contenders, each, unused)
        g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", each);
    for (char *at = list->str; *at; at++)
        if (g_ascii_iscntrl(*at)) *at = '?';
    quit(EXIT_USAGE, "--baseline: '%s' %s %s", name, problem, list->str);
}

void report_choose_baseline(report *self, const char *name) {
    g_autoptr(json_t) all = json_object(), matching = json_object(), alike = json_object();
    const char *but_for_case = NULL;
    for (size_t i = 0; i < self->group_count; i++) {
        const char *contender = self->groups[i]->contender;
        json_object_set_new(all, contender, json_true());
        if (!has_words(contender, name)) continue;
        json_object_set_new(matching, contender, json_true());
        self->baseline = contender;
        if (g_str_equal(contender, name)) return;
        if (g_ascii_strcasecmp(contender, name)) continue;
        json_object_set_new(alike, contender, json_true());
        but_for_case = contender;
    }
    if (json_object_size(alike) == 1) {
        self->baseline = but_for_case;
        return;
    }
    if (!self->baseline) refuse(name, "is not in these results, which have", all);
    if (json_object_size(matching) > 1) refuse(name, "could be any of", matching);
}
