/* The tables across workloads, for a terminal. */
#include "exhibits.h"
#include "overview.h"
#include "tool/sweep/support.h"

enum { LINE = 120, GAP = 2 };

static const char *cell_at(const json_t *rows, size_t row, size_t column) {
    return json_string_value(json_array_get(json_array_get(rows, row), column));
}

static size_t length_of(const char *text) { return (size_t)g_utf8_strlen(text, -1); }

static size_t width_of(const json_t *rows, size_t column) {
    size_t width = 0;
    for (size_t row = 0; row < json_array_size(rows); row++)
        width = MAX(width, length_of(cell_at(rows, row, column)));
    return width;
}

static void print_band(const json_t *rows, const size_t *widths, size_t first, size_t end,
                       FILE *out) {
    for (size_t row = 0; row < json_array_size(rows); row++) {
        print_plain(cell_at(rows, row, 0), out);
        fprintf(out, "%*s", (int)(widths[0] - length_of(cell_at(rows, row, 0))), "");
        for (size_t column = first; column < end; column++) {
            const char *cell = cell_at(rows, row, column);
            fprintf(out, "%*s", (int)(GAP + widths[column] - length_of(cell)), "");
            print_plain(cell, out);
        }
        fputc('\n', out);
    }
    fputc('\n', out);
}

/* Columns that do not fit a line go on below, beside the rows' names again. */
static void print_grid(const json_t *table, FILE *out) {
    g_autoptr(json_t) rows = json_pack("[O]", json_object_get(table, "columns"));
    json_array_extend(rows, json_object_get(table, "rows"));
    size_t count = json_array_size(json_array_get(rows, 0));
    size_t *widths = g_new0(size_t, count + 1);
    for (size_t column = 0; column < count; column++) widths[column] = width_of(rows, column);
    fputs("== ", out);
    print_plain(text_at(table, "title"), out);
    fputc('\n', out);
    for (size_t first = 1, end; first < count; first = end) {
        size_t used = widths[0] + GAP + widths[first];
        for (end = first + 1; end < count && used + GAP + widths[end] <= LINE; end++)
            used += GAP + widths[end];
        print_band(rows, widths, first, end, out);
    }
    g_free(widths);
}

static void print_omissions(const report *self, FILE *out) {
    g_autoptr(GPtrArray) overviews = overviews_of(self), labels = g_ptr_array_new();
    for (guint i = 0; i < overviews->len; i++) {
        const overview *each = overviews->pdata[i];
        for (guint column = 0; column < each->omitted->len; column++)
            place_in(labels, group_at(each->omitted, column)->label);
    }
    for (guint i = 0; i < labels->len; i++) {
        fputs("Left out where the baseline was not run: ", out);
        print_plain(labels->pdata[i], out);
        fputc('\n', out);
    }
}

void print_overview(const report *self, FILE *out) {
    g_autoptr(json_t) exhibits = exhibits_across_workloads(self);
    const json_t *tables = json_object_get(exhibits, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++) print_grid(json_array_get(tables, i), out);
    print_omissions(self, out);
    if (json_array_size(tables))
        fputs("Lower is better. A geometric mean needs a figure for every workload, from runs of "
              "which none failed.\n\n",
              out);
}
