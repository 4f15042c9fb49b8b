/* lull report --export: the exhibits as files for a paper. */
#ifndef LULL_REPORT_EXPORT_H
#define LULL_REPORT_EXPORT_H

#include "tool/report/report.h"
#include "tool/sweep/support.h"

/* Dies if a file cannot be written. */
void export_report(const report *whole, const char *folder);

void print_latex_table(const json_t *table, FILE *out);

/* A stem is the name that an exhibit's files share. */
void print_latex_figure(const json_t *chart, const char *stem, FILE *out);
void print_latex_document(const GPtrArray *stems, FILE *out);

/* `styles` starts as an empty object, and keeps the look of a series from chart to chart. */
void print_chart_pdf(const json_t *chart, json_t *styles, FILE *out);

static inline const json_t *item_at(const json_t *object, const char *list, size_t index) {
    return json_array_get(json_object_get(object, list), index);
}

static inline size_t items_in(const json_t *object, const char *list) {
    return json_array_size(json_object_get(object, list));
}

#endif
