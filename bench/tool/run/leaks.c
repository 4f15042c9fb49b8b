#include "leaks.h"
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

/* Of a longer path, the two ends are shown. */
enum { SHOWN_STEPS = 16 };

static lull_histogram *histogram_or_die(lull_mutator *m) {
    lull_histogram *taken = lull_histogram_take(m);
    if (!taken) die(lull_last_error(m));
    return taken;
}

void findings_begin(findings *self, const run_plan *plan, lull_mutator *m) {
    if (plan->histogram) self->before = histogram_or_die(m);
}

static void take_histogram(findings *self, lull_mutator *m) {
    self->histogram = lull_histogram_take(m);
    if (self->before && self->histogram)
        self->growth = lull_histogram_growth(self->before, self->histogram);
}

static void find_path(findings *self, const char *type, lull_mutator *m) {
    if (!(self->path = lull_path_to_type(m, type))) self->no_path = *lull_last_error(m);
}

void findings_end(findings *self, const run_plan *plan, lull_mutator *m) {
    if (plan->histogram) take_histogram(self, m);
    if (plan->histogram && !self->histogram) die(lull_last_error(m));
    if (plan->path_to) find_path(self, plan->path_to, m);
}

void findings_explain_shortage(findings *self, const run_plan *plan, lull_mutator *m) {
    take_histogram(self, m);
    const lull_histogram *ranking =
        self->growth && self->growth->count ? self->growth : self->histogram;
    if (plan->path_to)
        find_path(self, plan->path_to, m);
    else if (ranking && ranking->count)
        find_path(self, ranking->totals[0].type, m);
}

static void print_totals(const char *title, const lull_histogram *all, FILE *out, size_t most_rows,
                         const char *plus) {
    if (!all) return;
    fprintf(out, "\n%-26s%12s%12s\n", title, "objects", "bytes");
    for (size_t i = 0; i < all->count && i < most_rows; i++) {
        const lull_type_total *total = &all->totals[i];
        g_autofree char *name = g_strescape(total->type, NULL);
        g_autofree char *size = text_of("%s%s", total->bytes < 0 ? "-" : plus,
                                        lull_format_size((uint64_t)llabs(total->bytes)).text);
        fprintf(out, "  %-24s%12" PRId64 "%12s\n", name, total->objects, size);
    }
    if (all->count > most_rows) fprintf(out, "  and %zu more\n", all->count - most_rows);
}

static void print_path(const lull_path *path, FILE *out) {
    fprintf(out, "\nThe shortest path to a typical %s%s:\n  root: %s %zu",
            path->steps[path->count - 1].type, path->is_soft ? ", which is not held strongly" : "",
            path->root_kind, path->root_index);
    if (path->thread) fprintf(out, " of thread %" PRIu32, path->thread);
    for (size_t i = 0; i < path->count; i++) {
        const lull_path_step *step = &path->steps[i];
        bool hidden = i >= SHOWN_STEPS / 2 && path->count - i > SHOWN_STEPS / 2;
        if (hidden && i == SHOWN_STEPS / 2)
            fprintf(out, "\n  ... %zu more steps", path->count - SHOWN_STEPS);
        if (hidden) continue;
        g_autofree char *name = g_strescape(step->type, NULL);
        fprintf(out, "\n  -> %s", name);
        if (step->offset != LULL_NO_OFFSET) fprintf(out, ", at offset %zu", step->offset);
        if (step->repeats > 1) fprintf(out, " (%zu in a row)", step->repeats);
    }
    putc('\n', out);
}

void findings_print(const findings *self, FILE *out, size_t most_rows) {
    print_totals("Live objects", self->histogram, out, most_rows, "");
    print_totals("Growth since the warm-up", self->growth, out, most_rows, "+");
    if (self->path) print_path(self->path, out);
    if (self->no_path.status != LULL_OK) fprintf(out, "\nNo path: %s\n", self->no_path.message);
}

static json_t *of_name(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return json_string(valid);
}

static json_t *of_totals(const lull_histogram *all) {
    json_t *array = all ? json_array() : json_null();
    for (size_t i = 0; all && i < all->count; i++)
        json_array_append_new(array, json_pack("{so sI sI}", "type", of_name(all->totals[i].type),
                                               "objects", (json_int_t)all->totals[i].objects,
                                               "bytes", (json_int_t)all->totals[i].bytes));
    return array;
}

static json_t *of_path(const lull_path *path) {
    if (!path) return json_null();
    json_t *steps = json_array();
    for (const lull_path_step *step = path->steps; step < path->steps + path->count; step++)
        json_array_append_new(steps, json_pack("{so so sI}", "type", of_name(step->type), "offset",
                                               step->offset == LULL_NO_OFFSET
                                                   ? json_null()
                                                   : json_integer((json_int_t)step->offset),
                                               "repeats", (json_int_t)step->repeats));
    return json_pack("{ss sI sb so}", "root", path->root_kind, "root_index",
                     (json_int_t)path->root_index, "soft", path->is_soft, "steps", steps);
}

json_t *findings_json(const findings *self) {
    if (!self->histogram && !self->path && self->no_path.status == LULL_OK) return json_null();
    return json_pack("{so so so}", "histogram", of_totals(self->histogram), "growth",
                     of_totals(self->growth), "path", of_path(self->path));
}

void findings_free(findings *self) {
    free(self->before);
    free(self->histogram);
    free(self->growth);
    free(self->path);
}
