/* What the makers of exhibits share. exhibits.h describes what they make. */
#ifndef LULL_REPORT_GALLERY_H
#define LULL_REPORT_GALLERY_H

#include "overview.h"
#include "tool/sweep/support.h"

typedef struct gallery {
    const report *whole;
    json_t *tables, *charts;
    json_t *ids;   /* How often each was asked for. */
    size_t stride; /* A curve keeps one point in so many. */
} gallery;

/* What an exhibit is about. */
typedef struct subject {
    const char *section;
    const char *experiment, *heap; /* NULL if it spans several. */
    const char *label, *work;      /* The work in short and in full; NULL across workloads. */
    const selection *groups;
} subject;

typedef struct axis {
    const char *title, *unit;
    bool is_logarithmic;
} axis;

/* The gallery owns what these return. `method` is whole sentences for the caption. */
json_t *add_table(gallery *self, const subject *about, const char *title, const char *method);
json_t *add_chart(gallery *self, const subject *about, const char *title, const char *method,
                  const char *kind, axis x, axis y);

void add_heading(json_t *table, const char *title, const char *unit);
json_t *add_table_row(json_t *table, const char *name);
void add_cell(json_t *row, estimate figure, const char *if_unknown);

void add_category(json_t *chart, const char *name);

/* Keeps a series in the legend even if it gets no point. */
void add_series(json_t *chart, const char *name);

/* Otherwise a series begins with its first point. One that the chart cannot show is dropped. */
void add_point(json_t *chart, const char *series, double x, estimate y);

/* Gives the reason, if the chart has no points. */
void explain_if_empty(json_t *chart, const char *reason);

/* The caller frees these. A slug has only small letters, digits and hyphens. */
char *slug_of(const char *text, size_t longest);
char *caption_of(const report *whole, const subject *about, const char *method);

void exhibit_overview(gallery *self, const overview *which);
void exhibit_swept_options(gallery *self);

/* These take a whole experiment. */
void exhibit_cost(gallery *self, subject about);
void exhibit_counters(gallery *self, subject about);

/* These take one heap of it. */
void exhibit_summary(gallery *self, subject about);
void exhibit_cpu_split(gallery *self, subject about);
void exhibit_curves(gallery *self, subject about);
void exhibit_counter_tables(gallery *self, subject about);

#endif
