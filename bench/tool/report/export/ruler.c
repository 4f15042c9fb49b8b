#include "ruler.h"
#include <math.h>
#include <stdio.h>

static void add_tick(ruler *self, double value) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    if (self->tick_count == MOST_TICKS) return;
    struct tick *added = &self->ticks[self->tick_count++];
    added->value = value;
    size_t prefix = 0;
    for (; self->most >= 1e4 && fabs(value) >= 1000 && prefix < 4; prefix++) value /= 1000;
    snprintf(added->name, sizeof added->name, "%.4g%s", value, prefixes[prefix]);
}

static ruler linear_ruler(double least, double most) {
    if (most <= least) most = least + 1;
    double rough = (most - least) / 6, power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    double first = floor(least / step), last = ceil(most / step - 1e-9);
    ruler self = {false, first * step, last * step};
    for (int i = 0; i <= last - first && i < MOST_TICKS; i++) add_tick(&self, (first + i) * step);
    return self;
}

static ruler logarithmic_ruler(double least, double most) {
    int first = (int)floor(log10(least) + 1e-9), last = (int)ceil(log10(most) - 1e-9);
    if (last <= first) last = first + 1;
    ruler self = {true, pow(10, first), pow(10, last)};
    for (int power = first; power <= last; power += 1 + (last - first) / 9) {
        add_tick(&self, pow(10, power));
        if (last - first > 2 || power == last) continue;
        add_tick(&self, 2 * pow(10, power));
        add_tick(&self, 5 * pow(10, power));
    }
    return self;
}

ruler ruler_over(double least, double most, bool is_logarithmic) {
    return is_logarithmic ? logarithmic_ruler(least, most) : linear_ruler(least, most);
}

static double share_at(const ruler *self, double value) {
    if (!self->is_logarithmic) return (value - self->least) / (self->most - self->least);
    return value > 0 ? log(value / self->least) / log(self->most / self->least) : 0;
}

bool ruler_at(ruler *self, const double *values, size_t count, bool is_logarithmic) {
    if (count < 2 || count > MOST_TICKS) return false;
    *self = (ruler){is_logarithmic, values[0], values[count - 1]};
    for (size_t i = 0; i < count; i++) {
        if (i && share_at(self, values[i]) - share_at(self, values[i - 1]) < 0.07) return false;
        add_tick(self, values[i]);
    }
    return true;
}

double place_on(const ruler *self, double value) {
    return self->from + fmin(fmax(share_at(self, value), 0), 1) * (self->to - self->from);
}
