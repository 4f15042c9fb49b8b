#include "export.h"
#include "cairo_calls.h"
#include "tool/report/csv.h"
#include "tool/report/exhibits.h"
#include "tool/report/gallery.h"
#include <stdlib.h>

enum { LONGEST_SERIES_LIST = 80 };

/* The names of the files that the last export wrote, one on each line. */
#define MANIFEST ".exported"

typedef struct exporter {
    const char *folder;
    GPtrArray *stems, *files;
    json_t *styles;
    char *draft;
    size_t draft_size;
} exporter;

static FILE *begin_file(exporter *self) {
    return must_have(open_memstream(&self->draft, &self->draft_size));
}

static void end_file(exporter *self, FILE *out, const char *stem, const char *extension) {
    if (fclose(out)) quit(EXIT_SYSTEM, "no memory for %s%s", stem, extension);
    char *name = g_strconcat(stem, extension, NULL);
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    GError *error = NULL;
    if (!g_file_set_contents_full(
            path, self->draft, (gssize)self->draft_size,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error))
        quit(EXIT_SYSTEM, "cannot write %s: %s", path, error->message);
    g_ptr_array_add(self->files, name);
    free(self->draft);
}

static void print_csv_row(const json_t *cells, FILE *out) {
    for (size_t i = 0; i < json_array_size(cells); i++) {
        if (i) fputc(',', out);
        print_csv_text(json_string_value(json_array_get(cells, i)), out);
    }
    fputs("\r\n", out);
}

static void export_table(exporter *self, const json_t *table) {
    char *stem = g_strdup(text_at(table, "id"));
    g_ptr_array_add(self->stems, stem);
    FILE *out = begin_file(self);
    print_latex_table(table, out);
    end_file(self, out, stem, ".tex");
    out = begin_file(self);
    print_csv_row(json_object_get(table, "columns"), out);
    for (size_t i = 0; i < items_in(table, "rows"); i++)
        print_csv_row(item_at(table, "rows", i), out);
    end_file(self, out, stem, ".csv");
}

static void print_point(const json_t *chart, const json_t *series, const json_t *point, FILE *out) {
    static const char *const figures[] = {"y", "low", "high"};
    double x = json_number_value(json_object_get(point, "x"));
    const json_t *categories = json_object_get(json_object_get(chart, "x"), "categories");
    print_csv_text(text_at(series, "name"), out);
    fputc(',', out);
    if (categories)
        print_csv_text(json_string_value(json_array_get(categories, (size_t)x)), out);
    else
        fprintf(out, "%.9g", x);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const json_t *value = json_object_get(point, figures[i]);
        fputc(',', out);
        if (json_is_number(value)) fprintf(out, "%.9g", json_number_value(value));
    }
    fputs("\r\n", out);
}

static void print_chart_csv(const json_t *chart, FILE *out) {
    g_autoptr(json_t) head =
        json_pack("[sssss]", "series", text_at(json_object_get(chart, "x"), "label"),
                  text_at(json_object_get(chart, "y"), "label"), "low", "high");
    print_csv_row(head, out);
    for (size_t i = 0; i < items_in(chart, "series"); i++) {
        const json_t *series = item_at(chart, "series", i);
        for (size_t at = 0; at < items_in(series, "points"); at++)
            print_point(chart, series, item_at(series, "points", at), out);
    }
}

/* In a stack the collectors are the categories. */
static char *stem_of(const json_t *chart) {
    bool is_stacked = g_str_equal(text_at(chart, "kind"), "stacked");
    const json_t *all = is_stacked ? json_object_get(json_object_get(chart, "x"), "categories")
                                   : json_object_get(chart, "series");
    g_autoptr(GPtrArray) slugs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *each = json_array_get(all, i);
        g_ptr_array_add(
            slugs, slug_of(is_stacked ? json_string_value(each) : text_at(each, "name"), SIZE_MAX));
    }
    g_ptr_array_sort(slugs, by_magnitude);
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < slugs->len; i++)
        g_string_append_printf(names, "_%s", (char *)slugs->pdata[i]);
    if (names->len > LONGEST_SERIES_LIST)
        g_string_printf(names, "_%zu-series", json_array_size(all));
    return g_strconcat(text_at(chart, "id"), names->str, NULL);
}

static void export_chart(exporter *self, const json_t *chart) {
    char *stem = stem_of(chart);
    g_ptr_array_add(self->stems, stem);
    FILE *out = begin_file(self);
    print_latex_figure(chart, stem, out);
    end_file(self, out, stem, ".tex");
    if (text_at(chart, "empty")) return;
    out = begin_file(self);
    print_chart_pdf(chart, self->styles, out);
    end_file(self, out, stem, ".pdf");
    out = begin_file(self);
    print_chart_csv(chart, out);
    end_file(self, out, stem, ".csv");
}

/* Otherwise a paper could go on showing a chart of results that have since been replaced. */
static void remove_last_export(const char *folder) {
    g_autofree char *manifest = g_build_filename(folder, MANIFEST, NULL), *text = NULL;
    if (!g_file_get_contents(manifest, &text, NULL, NULL)) return;
    g_auto(GStrv) names = g_strsplit(text, "\n", -1);
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple("^(table|chart)-[a-z0-9_-]*\\.(tex|csv|pdf)$", *name, G_REGEX_RAW,
                                  0))
            continue;
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        remove(path);
    }
}

static void write_indexes(exporter *self) {
    FILE *out = begin_file(self);
    print_latex_document(self->stems, out);
    end_file(self, out, "all-exhibits", ".tex");
    out = begin_file(self);
    for (guint i = 0; i < self->files->len; i++)
        fprintf(out, "%s\n", (char *)self->files->pdata[i]);
    end_file(self, out, MANIFEST, "");
}

void export_report(const report *whole, const char *folder) {
    cairo_calls_load();
    make_folder(folder);
    remove_last_export(folder);
    g_autoptr(json_t) exhibits = exhibits_in_full(whole), styles = json_object();
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free),
                         files = g_ptr_array_new_with_free_func(g_free);
    exporter self = {folder, stems, files, styles};
    for (size_t i = 0; i < items_in(exhibits, "tables"); i++)
        export_table(&self, item_at(exhibits, "tables", i));
    for (size_t i = 0; i < items_in(exhibits, "charts"); i++)
        export_chart(&self, item_at(exhibits, "charts", i));
    write_indexes(&self);
    cairo_calls_release();
    printf("Exported %zu tables and %zu charts to ", items_in(exhibits, "tables"),
           items_in(exhibits, "charts"));
    print_for_shell(folder);
    putchar('\n');
}
