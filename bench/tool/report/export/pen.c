#include "pen.h"
#include <math.h>
#include <stdbool.h>
#include <string.h>

void use_font(cairo_t *pen, double size, cairo_font_weight_t weight) {
    cairo.select_font_face(pen, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, weight);
    cairo.set_font_size(pen, size);
}

void use_grey(cairo_t *pen, double lightness) {
    cairo.set_source_rgb(pen, lightness, lightness, lightness);
}

static char *printable(const char *text) {
    GString *shown = g_string_new("");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        g_string_append_unichar(shown, g_unichar_isprint(letter) ? letter : '?');
    }
    return g_string_free(shown, false);
}

double text_width(cairo_t *pen, const char *text) {
    g_autofree char *shown = printable(text);
    cairo_text_extents_t extents;
    cairo.text_extents(pen, shown, &extents);
    return extents.x_advance;
}

void draw_text(cairo_t *pen, const char *text, double x, double y, double anchor, double angle) {
    g_autofree char *shown = printable(text);
    double width = text_width(pen, text);
    cairo.save(pen);
    use_grey(pen, 0);
    cairo.translate(pen, x, y);
    cairo.rotate(pen, -angle);
    cairo.move_to(pen, -anchor * width, 0.35 * FONT_SIZE);
    cairo.show_text(pen, shown);
    cairo.new_path(pen);
    cairo.restore(pen);
}

/* After the last word that fits, or else after the last letter. */
static const char *end_of_line(cairo_t *pen, const char *text, double width) {
    const char *end = g_utf8_next_char(text), *space = NULL;
    for (; *end; end = g_utf8_next_char(end)) {
        if (*end == ' ') space = end;
        g_autofree char *longer = g_strndup(text, (size_t)(g_utf8_next_char(end) - text));
        if (text_width(pen, longer) > width) return space ? space : end;
    }
    return end;
}

GPtrArray *wrapped(cairo_t *pen, const char *text, double width) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    while (*text) {
        const char *end =
            text_width(pen, text) <= width ? text + strlen(text) : end_of_line(pen, text, width);
        g_ptr_array_add(lines, g_strndup(text, (size_t)(end - text)));
        text = end + (*end == ' ');
    }
    return lines;
}

void draw_line(cairo_t *pen, double x, double y, double to_x, double to_y) {
    cairo.move_to(pen, x, y);
    cairo.line_to(pen, to_x, to_y);
    cairo.stroke(pen);
}

/* The first six are Okabe and Ito's, which the colour-blind can tell apart. */
void use_colour(cairo_t *pen, size_t style) {
    static const unsigned palette[COLOURS] = {
        0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0x56B4E9, 0xCC79A7, 0x555555, 0x999933,
        0x332288, 0x882255, 0x7FD4C1, 0x8C510A, 0xAA44CC, 0xAAAAAA, 0x115522, 0xFF8888};
    unsigned rgb = palette[style % COLOURS];
    cairo.set_source_rgb(pen, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

void stroke_in_style(cairo_t *pen, size_t style) {
    static const double dashes[][2] = {{4, 1.5}, {1.2, 1.2}};
    cairo.save(pen);
    use_colour(pen, style);
    cairo.set_line_width(pen, 1);
    if (style % 3) cairo.set_dash(pen, dashes[style % 3 - 1], 2, 0);
    cairo.stroke(pen);
    cairo.restore(pen);
}

void draw_marker(cairo_t *pen, size_t style, double x, double y, double radius) {
    static const struct {
        int corners;
        double turn, size;
    } shapes[] = {{16, 0, 1}, {4, 0.125, 1.25}, {3, 0, 1.35}, {4, 0, 1.25}, {3, 0.5, 1.35}};
    size_t shape = style % G_N_ELEMENTS(shapes);
    radius *= shapes[shape].size;
    for (int i = 0; i < shapes[shape].corners; i++) {
        double angle = 2 * G_PI * (shapes[shape].turn + (double)i / shapes[shape].corners);
        cairo.line_to(pen, x + radius * sin(angle), y - radius * cos(angle));
    }
    cairo.close_path(pen);
    use_colour(pen, style);
    cairo.fill(pen);
}

void draw_box(cairo_t *pen, size_t style, double x, double y, double width, double height) {
    cairo.rectangle(pen, x, y, width, height);
    use_colour(pen, style);
    cairo.fill_preserve(pen);
    use_grey(pen, 1);
    cairo.set_line_width(pen, 0.2);
    cairo.stroke(pen);
}
