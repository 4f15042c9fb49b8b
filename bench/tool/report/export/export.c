#include "export.h"
#include "cairo_calls.h"
#include "tool/report/csv.h"
#include "tool/report/exhibits.h"
#include "tool/report/gallery.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_SERIES_LIST = 80 };

/* The files that the last export wrote, as sha256sum lists them. */
#define MANIFEST ".exported"

typedef struct exporter {
    const char *folder;
    GPtrArray *stems, *files, *contents; /* Each file is a name and its GBytes. */
    json_t *styles;
    char *draft;
    size_t draft_size;
} exporter;

static FILE *begin_file(exporter *self) {
    return must_have(open_memstream(&self->draft, &self->draft_size));
}

static void end_file(exporter *self, FILE *out, const char *stem, const char *extension) {
    if (fclose(out)) quit(EXIT_SYSTEM, "no memory for %s%s", stem, extension);
    g_ptr_array_add(self->files, g_strconcat(stem, extension, NULL));
    g_ptr_array_add(self->contents,
                    g_bytes_new_with_free_func(self->draft, self->draft_size, free, self->draft));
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

static char *manifest_line(const char *name, GBytes *content) {
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    return g_strdup_printf("%s  %s\n", digest, name);
}

/* Whether the file is there, and just as the manifest lists it. */
static bool is_listed(const char *path, const char *name, const char *manifest) {
    char *bytes;
    gsize size;
    if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return false;
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, size);
    g_autofree char *line = manifest_line(name, content);
    return strstr(manifest, line);
}

static void refuse_to_replace_users_files(const exporter *self, const char *manifest) {
    for (guint i = 0; i < self->files->len; i++) {
        const char *name = self->files->pdata[i];
        g_autofree char *path = g_build_filename(self->folder, name, NULL);
        struct stat status;
        if (!lstat(path, &status) && !is_listed(path, name, manifest))
            quit(EXIT_USAGE,
                 "--export would replace %s, which is not as an export left it; move it or use "
                 "another folder",
                 path);
    }
}

/* Otherwise a paper could go on showing a chart of results that have since been replaced. */
static void remove_last_export(const char *folder, const char *manifest) {
    g_auto(GStrv) lines = g_strsplit(manifest, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_regex_match_simple("^[0-9a-f]{64}  (table|chart)-[a-z0-9_-]*\\.(tex|csv|pdf)$",
                                  *line, G_REGEX_RAW, 0))
            continue;
        const char *name = strrchr(*line, ' ') + 1;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_listed(path, name, manifest)) remove(path);
    }
}

static void write_file(const char *folder, const char *name, const char *bytes, size_t size) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GError *error = NULL;
    if (!g_file_set_contents_full(
            path, bytes, (gssize)size,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error))
        quit(EXIT_SYSTEM, "cannot write %s: %s", path, error->message);
}

/* Until all are written the manifest lists both exports, so one that is cut short can be rerun. */
static void write_files(const exporter *self) {
    g_autofree char *path = g_build_filename(self->folder, MANIFEST, NULL), *last = NULL;
    if (!g_file_get_contents(path, &last, NULL, NULL)) last = g_strdup("");
    g_autoptr(GString) next = g_string_new("");
    for (guint i = 0; i < self->files->len; i++) {
        g_autofree char *line = manifest_line(self->files->pdata[i], self->contents->pdata[i]);
        g_string_append(next, line);
    }
    g_autofree char *both = g_strconcat(next->str, last, NULL);
    refuse_to_replace_users_files(self, both);
    write_file(self->folder, MANIFEST, both, strlen(both));
    remove_last_export(self->folder, last);
    for (guint i = 0; i < self->files->len; i++) {
        gsize size;
        const char *bytes = g_bytes_get_data(self->contents->pdata[i], &size);
        write_file(self->folder, self->files->pdata[i], bytes, size);
    }
    write_file(self->folder, MANIFEST, next->str, next->len);
}

static void export_index(exporter *self) {
    FILE *out = begin_file(self);
    print_latex_document(self->stems, out);
    end_file(self, out, "all-exhibits", ".tex");
}

static void free_bytes(void *bytes) { g_bytes_unref(bytes); }

void export_report(const report *whole, const char *folder) {
    cairo_calls_load();
    make_folder(folder);
    g_autoptr(json_t) exhibits = exhibits_in_full(whole), styles = json_object();
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free),
                         files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func(free_bytes);
    exporter self = {folder, stems, files, contents, styles};
    for (size_t i = 0; i < items_in(exhibits, "tables"); i++)
        export_table(&self, item_at(exhibits, "tables", i));
    for (size_t i = 0; i < items_in(exhibits, "charts"); i++)
        export_chart(&self, item_at(exhibits, "charts", i));
    export_index(&self);
    write_files(&self);
    cairo_calls_release();
    printf("Exported %zu tables and %zu charts to ", items_in(exhibits, "tables"),
           items_in(exhibits, "charts"));
    print_for_shell(folder);
    putchar('\n');
}
