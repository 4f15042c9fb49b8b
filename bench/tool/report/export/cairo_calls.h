/* Cairo, loaded only for an export. Linked in, it and the two dozen libraries that it needs would
 * be in every process that is measured. */
#ifndef LULL_REPORT_CAIRO_CALLS_H
#define LULL_REPORT_CAIRO_CALLS_H

#include <cairo-pdf.h>

/* clang-format off */
#define EACH_CAIRO_CALL(X) \
    X(pdf_surface_create_for_stream) X(pdf_surface_restrict_to_version) X(pdf_surface_set_size) \
    X(surface_finish) X(surface_status) X(surface_destroy) X(create) X(destroy) X(status) \
    X(status_to_string) X(save) X(restore) X(translate) X(rotate) X(set_source_rgb) \
    X(set_line_width) X(set_dash) X(move_to) X(line_to) X(rectangle) X(close_path) X(stroke) \
    X(fill) X(fill_preserve) X(new_path) X(select_font_face) X(set_font_size) X(text_extents) \
    X(show_text) X(debug_reset_static_data)
/* clang-format on */

/* cairo.stroke is cairo_stroke, and so on. */
extern struct cairo_calls {
#define DECLARE(name) __typeof__(cairo_##name) *(name);
    EACH_CAIRO_CALL(DECLARE)
#undef DECLARE
} cairo;

/* Dies if it is not installed. */
void cairo_calls_load(void);

/* Frees its caches, which a leak checker would report. */
void cairo_calls_release(void);

#endif
