/* The parts of the page, which embed_assets.cmake compiles in. */
#ifndef LULL_REPORT_ASSETS_H
#define LULL_REPORT_ASSETS_H

/* The page before its data, and after it. */
extern const unsigned char page_start[], page_end[];

#endif
