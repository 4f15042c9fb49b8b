#include "page_exhibits.h"
#include <stdlib.h>
#include <string.h>

static bool is_of(const json_t *exhibit, const char *experiment) {
    const char *own = json_string_value(json_object_get(exhibit, "workload"));
    return own && experiment ? strcmp(own, experiment) == 0 : own == experiment;
}

static json_t *compact_series(const json_t *series) {
    json_t *points = json_array(), *point;
    size_t i;
    json_array_foreach (json_object_get(series, "points"), i, point) {
        json_array_append_new(points,
                              json_pack("[O?O?O?O?]", json_object_get(point, "x"),
                                        json_object_get(point, "y"), json_object_get(point, "low"),
                                        json_object_get(point, "high")));
    }
    return json_pack("{sO so}", "name", json_object_get(series, "name"), "points", points);
}

static json_t *compact_chart(json_t *chart) {
    json_t *copy = json_copy(chart), *all = json_array(), *series;
    size_t i;
    json_array_foreach (json_object_get(chart, "series"), i, series) {
        json_array_append_new(all, compact_series(series));
    }
    json_object_set_new(copy, "series", all);
    return copy;
}

json_t *exhibits_for_page(const json_t *exhibits, const char *experiment) {
    json_t *tables = json_array(), *charts = json_array(), *each;
    size_t i;
    json_array_foreach (json_object_get(exhibits, "tables"), i, each) {
        if (is_of(each, experiment)) json_array_append(tables, each);
    }
    json_array_foreach (json_object_get(exhibits, "charts"), i, each) {
        if (is_of(each, experiment)) json_array_append_new(charts, compact_chart(each));
    }
    return json_pack("{so so}", "tables", tables, "charts", charts);
}

/* Takes `names`, an object whose keys they are. */
static void add_legend(json_t *by_text, json_t *names) {
    json_t *legend = json_array(), *unused;
    const char *name;
    json_object_foreach (names, name, unused) {
        json_array_append_new(legend, json_string(name));
    }
    char *text = must_have(json_dumps(legend, JSON_COMPACT));
    json_object_set_new(by_text, text, legend);
    free(text);
    json_decref(names);
}

static json_t *series_of_report(const report *self) {
    json_t *names = json_object();
    for (size_t i = 0; i < self->group_count; i++)
        json_object_set_new(names, self->groups[i]->series, json_null());
    return names;
}

static json_t *series_of_chart(const json_t *chart) {
    json_t *names = json_object(), *series;
    size_t i;
    json_array_foreach (json_object_get(chart, "series"), i, series) {
        json_object_set_new(names, json_string_value(json_object_get(series, "name")), json_null());
    }
    return names;
}

json_t *legends_of(const report *self, const json_t *exhibits) {
    json_t *by_text = json_object(), *legends = json_array(), *each;
    add_legend(by_text, series_of_report(self));
    for (size_t i = 0; i < self->group_count; i++) {
        add_legend(by_text, json_incref(self->groups[i]->pauses.kinds));
        add_legend(by_text, json_incref(self->groups[i]->pauses.phases));
        add_legend(by_text, json_incref(self->groups[i]->stalls.kinds));
    }
    size_t i;
    json_array_foreach (json_object_get(exhibits, "charts"), i, each) {
        add_legend(by_text, series_of_chart(each));
    }
    const char *text;
    json_object_foreach (by_text, text, each) {
        json_array_append(legends, each);
    }
    json_decref(by_text);
    return legends;
}
