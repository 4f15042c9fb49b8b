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

/* `a` and `b` are the variances of the two terms. */
static double welch_margin(double a, const sample *of_a, double b, const sample *of_b) {
    return margin(a + b, (a + b) * (a + b) / (a * a / freedom(of_a) + b * b / freedom(of_b)));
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

static double variance_of_logarithm(const sample *self) {
    return variance_of_mean(self) == 0 ? 0 : variance_of_mean(self) / self->mean / self->mean;
}

estimate sample_ratio(const sample *self, const sample *other) {
    double ratio = mean_of(other) > 0 ? mean_of(self) / mean_of(other) : NAN;
    double factor =
        exp(welch_margin(variance_of_logarithm(self), self, variance_of_logarithm(other), other));
    return (estimate){ratio, ratio / factor, ratio * factor};
}

estimate sample_difference(const sample *self, const sample *other) {
    double difference = mean_of(self) - mean_of(other);
    double error = welch_margin(variance_of_mean(self), self, variance_of_mean(other), other);
    return (estimate){difference, difference - error, difference + error};
}

estimate estimate_excess(estimate self, double base) {
    double factor = base > 0 ? 100 / base : NAN;
    return (estimate){(self.value - base) * factor, (self.low - base) * factor,
                      (self.high - base) * factor};
}
