/* Fields of RFC 4180 CSV. */
#ifndef LULL_REPORT_CSV_H
#define LULL_REPORT_CSV_H

#include <stdio.h>

/* Quoted, and with no comma after it. */
void print_csv_text(const char *text, FILE *out);

#endif
