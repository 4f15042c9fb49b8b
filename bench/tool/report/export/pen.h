/* Text, lines and the looks of series. Lengths are in points. */
#ifndef LULL_REPORT_PEN_H
#define LULL_REPORT_PEN_H

#include "cairo_calls.h"
#include <glib.h>

enum { FONT_SIZE = 8, LINE_HEIGHT = 11, COLOURS = 16 };

/* The share of a text that lies before its anchor. */
#define FROM_START 0.0
#define CENTRED 0.5
#define TO_END 1.0

void use_font(cairo_t *pen, double size, cairo_font_weight_t weight);
void use_grey(cairo_t *pen, double lightness);
double text_width(cairo_t *pen, const char *text);

/* In black, with `y` at the middle of its letters, and turned anticlockwise by `angle`. */
void draw_text(cairo_t *pen, const char *text, double x, double y, double anchor, double angle);

/* The text in lines no wider than that, which the array owns. */
GPtrArray *wrapped(cairo_t *pen, const char *text, double width);

void draw_line(cairo_t *pen, double x, double y, double to_x, double to_y);

/* A style is a number. It gives a colour, a marker and a dash, so that lines differ in grey too. */
void use_colour(cairo_t *pen, size_t style);
void stroke_in_style(cairo_t *pen, size_t style);
void draw_marker(cairo_t *pen, size_t style, double x, double y, double radius);
void draw_box(cairo_t *pen, size_t style, double x, double y, double width, double height);

#endif
