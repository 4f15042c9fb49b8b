/* The tables and charts of exhibits.h, arranged for the page. */
#ifndef LULL_REPORT_PAGE_EXHIBITS_H
#define LULL_REPORT_PAGE_EXHIBITS_H

#include "report.h"

/* Those of one experiment, or with NULL those across all. A point becomes [x, y, low, high]. */
json_t *exhibits_for_page(const json_t *exhibits, const char *experiment);

/* Each list of names that a chart tells apart by colour, once: series, kinds, phases and others. */
json_t *legends_of(const report *self, const json_t *exhibits);

#endif
