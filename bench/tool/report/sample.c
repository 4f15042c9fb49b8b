#include "sample.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

void sample_add(sample *self, double value) {
    double distance = value - self->mean;
    self->mean += distance / (double)++self->count;
    self->squares += distance * (value - self->mean);
}

static double freedom(const sample *self) { return (double)self->count - 1; }

static double variance_of_mean(const sample *self) {
    return self->count < 2 ? NAN : self->squares / freedom(self) / (double)self->count;
}

static double margin(double variance, double degrees) {
    if (variance == 0) return 0;
    return variance > 0 && degrees > 0 ? gsl_cdf_tdist_Pinv(0.975, degrees) * sqrt(variance) : NAN;
}

static double mean_of(const sample *self) { return self->count ? self->mean : NAN; }

static double margin_of(const sample *self) {
    return margin(variance_of_mean(self), freedom(self));
}

estimate sample_mean(const sample *self) {
    double mean = mean_of(self), error = margin_of(self),
           factor = error == 0 ? 1 : exp(error / mean);
    return (estimate){mean, mean / factor, mean * factor};
}

estimate sample_mean_percentage(const sample *self) {
    double mean = mean_of(self), error = margin_of(self);
    if (error == 0 || (mean >= 100 && error > 0)) return (estimate){mean, mean, mean};
    double odds_against = (100 - mean) / mean, factor = exp(error * 100 / mean / (100 - mean));
    return (estimate){mean, 100 / (1 + odds_against * factor), 100 / (1 + odds_against / factor)};
}

/* Welch's quantile, squared, for a sum of two terms with the variances `a` and `b`. */
static double squared_quantile(double a, const sample *of_a, double b, const sample *of_b) {
    if (a + b == 0) return 0;
    return pow(margin(1, (a + b) * (a + b) / (a * a / freedom(of_a) + b * b / freedom(of_b))), 2);
}

/* The ends are the roots of (x - ry)^2 = t^2 (x's variance + r^2 y's variance). */
estimate sample_ratio(const sample *self, const sample *other) {
    double x = mean_of(self), x_variance = variance_of_mean(self);
    double y = mean_of(other), y_variance = variance_of_mean(other);
    double t2 = squared_quantile(x_variance, self, y_variance, other);
    double ratio = y > 0 ? x / y : NAN;
    if (isnan(t2)) return (estimate){ratio, NAN, NAN};
    double x_clear = x * x - t2 * x_variance, y_clear = y * y - t2 * y_variance;
    double sum = x * y + sqrt(fmax(x * y * x * y - x_clear * y_clear, 0));
    return (estimate){ratio, x_clear > 0 ? x_clear / sum : 0,
                      y_clear > 0 ? sum / y_clear : INFINITY};
}

void mean_product_add(mean_product *self, const sample *factor, double power) {
    double variance = variance_of_mean(factor) * pow(power / factor->mean, 2);
    self->logarithm += power * log(mean_of(factor));
    self->variance += variance;
    self->spread += variance * variance / freedom(factor);
}

estimate mean_product_root(const mean_product *self, size_t count) {
    double error = margin(self->variance, self->variance * self->variance / self->spread);
    double root = exp(self->logarithm / (double)count), factor = exp(error / (double)count);
    return (estimate){root, root / factor, root * factor};
}

estimate estimate_excess(estimate self, double base) {
    double factor = base > 0 ? 100 / base : NAN;
    return (estimate){(self.value - base) * factor, (self.low - base) * factor,
                      (self.high - base) * factor};
}
