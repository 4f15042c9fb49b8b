/* What lies inside a chart's frame: lines, bars and whiskers. */
#include "plot.h"
#include <math.h>

enum { FEW_POINTS = 17 };

typedef struct dot {
    double x, y, low, high;
} dot;

static double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static size_t dots_in(const plot *self, size_t series) {
    return items_in(item_at(self->chart, "series", series), "points");
}

static dot dot_at(const plot *self, size_t series, size_t index) {
    const json_t *point = item_at(item_at(self->chart, "series", series), "points", index);
    return (dot){number_at(point, "x"), number_at(point, "y"), number_at(point, "low"),
                 number_at(point, "high")};
}

/* In a stack, a part stands on those of the series before it. */
static double base_of(const plot *self, size_t series, double x) {
    double base = 0;
    for (size_t below = 0; self->kind == STACKED && below < series; below++)
        for (size_t i = 0; i < dots_in(self, below); i++)
            if (dot_at(self, below, i).x == x) base += dot_at(self, below, i).y;
    return base;
}

static bool is_logarithmic(const plot *self, const char *axis) {
    return json_is_true(json_object_get(json_object_get(self->chart, axis), "log"));
}

/* A wide interval may run off the frame rather than squash all else. */
static void fit_y(plot *self) {
    bool logarithmic = is_logarithmic(self, "y");
    double least = logarithmic ? INFINITY : 0, most = 0, highest = 0;
    for (size_t series = 0; series < self->series_count; series++) {
        for (size_t i = 0; i < dots_in(self, series); i++) {
            dot each = dot_at(self, series, i);
            double base = base_of(self, series, each.x);
            least = fmin(least, each.y);
            most = fmax(most, base + each.y);
            highest = fmax(highest, base + each.high);
        }
    }
    self->y = ruler_over(least, fmax(most, fmin(highest, 1.5 * most)), logarithmic);
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void fit_x(plot *self) {
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(double));
    for (size_t series = 0; series < self->series_count; series++)
        for (size_t i = 0; i < dots_in(self, series); i++)
            g_array_append_vals(places, (double[]){dot_at(self, series, i).x}, 1);
    g_array_sort(places, by_value);
    double *values = &g_array_index(places, double, 0);
    size_t count = 1;
    for (size_t i = 1; i < places->len; i++)
        if (values[i] > values[count - 1]) values[count++] = values[i];
    bool logarithmic = is_logarithmic(self, "x");
    if (!ruler_at(&self->x, values, count, logarithmic))
        self->x = ruler_over(values[0], values[count - 1], logarithmic);
}

void fit_rulers(plot *self) {
    fit_y(self);
    if (self->categories)
        self->x = (ruler){false, -0.5, (double)json_array_size(self->categories) - 0.5};
    else
        fit_x(self);
}

/* An end that is beyond the frame, or unbounded, has no cap. */
static void draw_whisker(const plot *self, double x, double low, double high, double cap) {
    if (isnan(low) || low == high) return;
    double ends[] = {low, isnan(high) ? INFINITY : high};
    cairo.set_line_width(self->pen, 0.5);
    draw_line(self->pen, x, place_on(&self->y, ends[0]), x, place_on(&self->y, ends[1]));
    for (size_t i = 0; i < 2; i++) {
        double y = place_on(&self->y, ends[i]);
        if (ends[i] >= self->y.least && ends[i] <= self->y.most)
            draw_line(self->pen, x - cap, y, x + cap, y);
    }
}

/* From -0.5 to 0.5, for the series' place among the others. */
static double rank_of(const plot *self, size_t series) {
    return ((double)series + 0.5) / (double)self->series_count - 0.5;
}

/* Far less than from one value to the next, so that no point seems to belong to another. */
static double room_to_nudge(const plot *self) {
    double room = fmin(2 * (double)self->series_count, 10);
    for (size_t series = 0; series < self->series_count; series++)
        for (size_t i = 1; i < dots_in(self, series); i++)
            room = fmin(room, 0.4 * (place_on(&self->x, dot_at(self, series, i).x) -
                                     place_on(&self->x, dot_at(self, series, i - 1).x)));
    return room;
}

/* Series are nudged apart, and a dense curve takes turns with the others to show a marker and
 * whisker, so that they do not hide each other. */
static void draw_curve(const plot *self, size_t series) {
    size_t count = dots_in(self, series), style = self->styles[series];
    size_t every = count <= FEW_POINTS ? 1 : MAX(3, MIN(self->series_count, 8));
    double nudge = every > 1 ? 0 : rank_of(self, series) * room_to_nudge(self);
    for (size_t i = 0; i < count; i++) {
        dot each = dot_at(self, series, i);
        cairo.line_to(self->pen, place_on(&self->x, each.x) + nudge, place_on(&self->y, each.y));
    }
    stroke_in_style(self->pen, style);
    for (size_t i = series % every; i < count; i += every) {
        dot each = dot_at(self, series, i);
        double x = place_on(&self->x, each.x) + nudge;
        draw_marker(self->pen, style, x, place_on(&self->y, each.y),
                    self->series_count > 8 ? 1.5 : 2);
        draw_whisker(self, x, each.low, each.high, 1.2);
    }
}

static double bars_across(const plot *self) {
    return self->kind == BARS ? (double)self->series_count : 1;
}

static double room_for_bars(const plot *self) {
    return fmin(0.8 * (place_on(&self->x, 0.5) - self->x.from), 40 * bars_across(self));
}

static bool has_dot(const plot *self, size_t series, size_t category) {
    for (size_t i = 0; i < dots_in(self, series); i++)
        if (dot_at(self, series, i).x == (double)category) return true;
    return false;
}

static void draw_cross(const plot *self, double x) {
    draw_text(self->pen, "×", x, self->bottom - 5, CENTRED, 0);
}

/* A gap would pass for zero. A stack is missing only as a whole. */
static void mark_missing_bars(const plot *self) {
    use_font(self->pen, FONT_SIZE + 2, CAIRO_FONT_WEIGHT_BOLD);
    for (size_t category = 0; category < json_array_size(self->categories); category++) {
        double x = place_on(&self->x, (double)category);
        bool has_any = false;
        for (size_t series = 0; series < self->series_count; series++) {
            if (has_dot(self, series, category))
                has_any = true;
            else if (self->kind == BARS)
                draw_cross(self, x + rank_of(self, series) * room_for_bars(self));
        }
        if (self->kind == STACKED && !has_any) draw_cross(self, x);
    }
    use_font(self->pen, FONT_SIZE, CAIRO_FONT_WEIGHT_NORMAL);
}

static void draw_bars(const plot *self, size_t series, bool is_for_whiskers) {
    double room = room_for_bars(self), width = room / bars_across(self);
    for (size_t i = 0; i < dots_in(self, series); i++) {
        dot each = dot_at(self, series, i);
        double base = base_of(self, series, each.x), foot = place_on(&self->y, base);
        double x = place_on(&self->x, each.x), aside = rank_of(self, series) * room;
        use_grey(self->pen, 0);
        if (is_for_whiskers)
            draw_whisker(self, x + (self->kind == BARS ? aside : aside / 2), base + each.low,
                         base + each.high, fmin(width / 4, 1.5));
        else
            draw_box(self->pen, self->styles[series],
                     x + (self->kind == BARS ? aside : 0) - width / 2, foot, width,
                     place_on(&self->y, base + each.y) - foot);
    }
}

void draw_series(const plot *self) {
    for (size_t i = 0; i < self->series_count; i++) {
        if (self->kind == LINES)
            draw_curve(self, i);
        else
            draw_bars(self, i, false);
    }
    for (size_t i = 0; self->kind != LINES && i < self->series_count; i++) draw_bars(self, i, true);
    if (self->kind != LINES) mark_missing_bars(self);
}
