/* The parts of the page, which embed_assets.cmake compiles in. */
#ifndef LULL_REPORT_ASSETS_H
#define LULL_REPORT_ASSETS_H

/* The overview's data goes after the start, and all other data after the scripts in the middle. */
extern const unsigned char page_start[], page_middle[], page_end[];

#endif
