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

estimate sample_mean(const sample *self) {
    return (estimate){self->count ? self->mean : NAN,
                      margin(variance_of_mean(self), freedom(self))};
}

estimate sample_difference(const sample *self, const sample *other) {
    double a = variance_of_mean(self), b = variance_of_mean(other);
    double degrees = (a + b) * (a + b) / (a * a / freedom(self) + b * b / freedom(other));
    return (estimate){self->count && other->count ? self->mean - other->mean : NAN,
                      margin(a + b, degrees)};
}

estimate estimate_scaled(estimate self, double factor) {
    return isfinite(factor) ? (estimate){self.value * factor, self.margin * factor}
                            : (estimate){NAN, NAN};
}
