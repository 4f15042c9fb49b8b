/* What the page is told of the report as a whole, and of each group apart from single pauses. */
#ifndef LULL_REPORT_PAGE_SUMMARY_H
#define LULL_REPORT_PAGE_SUMMARY_H

#include "report.h"

json_t *page_summary_of(const report *self);

#endif
