/* Lays out a chart's page: title, frame, axes and legend. The page grows to hold its names, so the
 * frame keeps its height however many there are. */
#include "plot.h"
#include <math.h>

enum { NARROWEST = 340, WIDEST = 700, FRAME_HEIGHT = 160, MARGIN = 4, SWATCH = 22, INSET = 10 };
enum { LONGEST_CATEGORY = 150 };

#define SLANT (G_PI / 4)

typedef struct layout {
    double width, height;
    GPtrArray *title;
    double category_depth; /* 0 unless their names are slanted. */
    double label_y, legend_y, column_width;
    size_t columns;
} layout;

static const char *series_name(const plot *self, size_t index) {
    return text_at(item_at(self->chart, "series", index), "name");
}

static const char *category_name(const plot *self, size_t index) {
    return json_string_value(json_array_get(self->categories, index));
}

/* A series keeps the style that it first had, unless another in this chart has that colour. */
static void choose_styles(plot *self, json_t *styles) {
    const char *family = self->kind == STACKED ? "parts" : "series";
    if (!json_object_get(styles, family)) json_object_set_new(styles, family, json_object());
    json_t *known = json_object_get(styles, family);
    bool is_taken[COLOURS] = {false};
    for (size_t i = 0; i < self->series_count; i++) {
        const char *name = series_name(self, i);
        if (!json_object_get(known, name))
            json_object_set_new(known, name, json_integer((json_int_t)json_object_size(known)));
        size_t style = count_at(known, name);
        while (i < COLOURS && is_taken[style % COLOURS]) style++;
        is_taken[style % COLOURS] = true;
        self->styles[i] = style;
    }
}

/* Draws it too, if asked; returns its height. */
static double lay_legend(const plot *self, const layout *page, bool is_drawn) {
    double y = page->legend_y, next_y = y;
    double start = (page->width - (double)page->columns * page->column_width) / 2;
    for (size_t i = 0; i < self->series_count; i++) {
        if (i % page->columns == 0) y = next_y;
        double x = start + (double)(i % page->columns) * page->column_width;
        g_autoptr(GPtrArray) lines =
            wrapped(self->pen, series_name(self, i), page->column_width - SWATCH);
        next_y = fmax(next_y, y + MAX(lines->len, 1) * LINE_HEIGHT);
        if (!is_drawn) continue;
        for (guint line = 0; line < lines->len; line++)
            draw_text(self->pen, lines->pdata[line], x + SWATCH, y + line * LINE_HEIGHT, FROM_START,
                      0);
        if (self->kind == LINES) {
            cairo.move_to(self->pen, x, y);
            cairo.line_to(self->pen, x + 18, y);
            stroke_in_style(self->pen, self->styles[i]);
            draw_marker(self->pen, self->styles[i], x + 9, y, 2);
        } else {
            draw_box(self->pen, self->styles[i], x + 10, y - 4, 8, 8);
        }
    }
    return next_y - page->legend_y;
}

static void fit_categories(plot *self, layout *page) {
    size_t count = json_array_size(self->categories);
    double widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, text_width(self->pen, category_name(self, i)));
    double slot = (self->right - self->left) / (double)MAX(count, 1);
    if (widest + 3 <= slot) return;
    page->category_depth = fmin(widest, LONGEST_CATEGORY) * sin(SLANT) + 1;
    if (widest > LONGEST_CATEGORY) page->category_depth += LINE_HEIGHT;
    self->left = fmax(self->left, page->category_depth - slot / 3);
}

static layout lay_out(plot *self) {
    double categories = (double)json_array_size(self->categories), widest = 0;
    double needed = categories * fmax(12, self->kind == BARS ? 4 * (double)self->series_count : 0);
    layout page = {fmin(fmax(needed + 60, NARROWEST), WIDEST)};
    use_font(self->pen, FONT_SIZE + 1, CAIRO_FONT_WEIGHT_BOLD);
    page.title = wrapped(self->pen, text_at(self->chart, "title"), page.width - 2 * MARGIN);
    use_font(self->pen, FONT_SIZE, CAIRO_FONT_WEIGHT_NORMAL);
    for (size_t i = 0; i < self->y.tick_count; i++)
        widest = fmax(widest, text_width(self->pen, self->y.ticks[i].name));
    g_autoptr(GPtrArray) label =
        wrapped(self->pen, text_at(json_object_get(self->chart, "y"), "label"), FRAME_HEIGHT);
    self->left = 3 * MARGIN + label->len * LINE_HEIGHT + widest;
    self->right = page.width - 2 * MARGIN;
    self->top = 3 * MARGIN + page.title->len * LINE_HEIGHT;
    self->bottom = self->top + FRAME_HEIGHT;
    fit_categories(self, &page);
    self->x.from = self->left + (self->categories ? 0 : INSET);
    self->x.to = self->right - (self->categories ? 0 : INSET);
    self->y.from = self->bottom;
    self->y.to = self->top;

    page.label_y = self->bottom + page.category_depth + 2 * LINE_HEIGHT;
    page.legend_y = page.label_y + 1.5 * LINE_HEIGHT;
    for (size_t i = 0; i < self->series_count; i++)
        page.column_width = fmax(page.column_width, text_width(self->pen, series_name(self, i)));
    page.column_width = fmin(page.column_width + SWATCH + 6, page.width - 2 * MARGIN);
    page.columns = (size_t)((page.width - 2 * MARGIN) / page.column_width);
    page.columns = MAX(MIN(page.columns, self->series_count), 1);
    page.height = page.legend_y + lay_legend(self, &page, false);
    return page;
}

/* Of more categories than there is room to name, only some are. */
static void draw_categories(const plot *self, const layout *page) {
    size_t count = json_array_size(self->categories);
    size_t every = 1 + (size_t)((double)count * FONT_SIZE / (self->right - self->left));
    for (size_t i = count ? (count - 1) % every : 0; i < count; i += every) {
        double x = place_on(&self->x, (double)i);
        if (page->category_depth == 0) {
            draw_text(self->pen, category_name(self, i), x, self->bottom + 9, CENTRED, 0);
            continue;
        }
        g_autoptr(GPtrArray) lines = wrapped(self->pen, category_name(self, i), LONGEST_CATEGORY);
        for (guint line = 0; line < lines->len; line++)
            draw_text(self->pen, lines->pdata[line], x + line * LINE_HEIGHT / sin(SLANT),
                      self->bottom + 6, TO_END, SLANT);
    }
}

static void draw_axes(const plot *self, const layout *page) {
    cairo_t *pen = self->pen;
    cairo.set_line_width(pen, 0.4);
    use_grey(pen, 0.87);
    for (const struct tick *at = self->y.ticks; at < self->y.ticks + self->y.tick_count; at++) {
        double y = place_on(&self->y, at->value);
        draw_line(pen, self->left, y, self->right, y);
        draw_text(pen, at->name, self->left - MARGIN, y, TO_END, 0);
    }
    for (const struct tick *at = self->x.ticks; at < self->x.ticks + self->x.tick_count; at++) {
        double x = place_on(&self->x, at->value);
        draw_line(pen, x, self->top, x, self->bottom + 3);
        draw_text(pen, at->name, x, self->bottom + 9, CENTRED, 0);
    }
    draw_categories(self, page);
    use_grey(pen, 0);
    draw_line(pen, self->left, self->top, self->left, self->bottom);
    draw_line(pen, self->left, self->bottom, self->right, self->bottom);
    draw_text(pen, text_at(json_object_get(self->chart, "x"), "label"),
              (self->left + self->right) / 2, page->label_y, CENTRED, 0);
    g_autoptr(GPtrArray) label =
        wrapped(pen, text_at(json_object_get(self->chart, "y"), "label"), FRAME_HEIGHT);
    for (guint i = 0; i < label->len; i++)
        draw_text(pen, label->pdata[i], 2 * MARGIN + i * LINE_HEIGHT,
                  (self->top + self->bottom) / 2, CENTRED, G_PI / 2);
}

static void draw_page(const plot *self, const layout *page) {
    use_font(self->pen, FONT_SIZE + 1, CAIRO_FONT_WEIGHT_BOLD);
    for (guint i = 0; i < page->title->len; i++)
        draw_text(self->pen, page->title->pdata[i], page->width / 2, 2 * MARGIN + i * LINE_HEIGHT,
                  CENTRED, 0);
    use_font(self->pen, FONT_SIZE, CAIRO_FONT_WEIGHT_NORMAL);
    draw_axes(self, page);
    draw_series(self);
    lay_legend(self, page, true);
}

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned count) {
    return fwrite(bytes, 1, count, out) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

void print_chart_pdf(const json_t *chart, json_t *styles, FILE *out) {
    cairo_surface_t *paper = cairo.pdf_surface_create_for_stream(write_bytes, out, WIDEST, WIDEST);
    /* pdflatex warns of any version above its own. */
    cairo.pdf_surface_restrict_to_version(paper, CAIRO_PDF_VERSION_1_5);
    const char *kind = text_at(chart, "kind");
    plot self = {chart, json_object_get(json_object_get(chart, "x"), "categories"),
                 cairo.create(paper), g_str_equal(kind, "lines") ? LINES : BARS,
                 items_in(chart, "series")};
    if (g_str_equal(kind, "stacked")) self.kind = STACKED;
    self.styles = g_new0(size_t, self.series_count);
    choose_styles(&self, styles);
    fit_rulers(&self);
    layout page = lay_out(&self);
    cairo.pdf_surface_set_size(paper, page.width, page.height);
    draw_page(&self, &page);

    cairo_status_t status = cairo.status(self.pen);
    cairo.destroy(self.pen);
    cairo.surface_finish(paper);
    if (!status) status = cairo.surface_status(paper);
    if (status)
        quit(EXIT_SYSTEM, "cannot draw %s: %s", text_at(chart, "id"),
             cairo.status_to_string(status));
    cairo.surface_destroy(paper);
    g_ptr_array_unref(page.title);
    g_free(self.styles);
}
