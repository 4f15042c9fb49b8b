/* The sizes that a sweep's multiples are of. Each is measured once, and the folder keeps it. */
#include "basis.h"
#include "build.h"
#include "misfits.h"
#include "sweep.h"

/* Points with the same key have the same live data. */
static char *census_key(const point *each) {
    g_autoptr(json_t) facts = build_of(each->live_settings);
    json_object_set(facts, "of", each->live_settings);
    return digest_of_object(facts);
}

uint64_t census_recall(const sweep *self, const point *each) {
    g_autofree char *key = census_key(each);
    return count_at(json_object_get(self->censuses, key), basis_keys[each->multiple.basis]);
}

void census_keep(sweep *self, const point *each, uint64_t bytes) {
    g_autofree char *key = census_key(each);
    if (!json_is_object(json_object_get(self->censuses, key)))
        json_object_set_new(self->censuses, key, json_pack("{sO}", "of", each->live_settings));
    json_object_set_new(json_object_get(self->censuses, key), basis_keys[each->multiple.basis],
                        json_integer((json_int_t)bytes));
}

void census_size_heaps(sweep *self) {
    for (guint i = 0; i < self->points->len; i++) {
        point *each = self->points->pdata[i];
        if (each->multiple.factor == 0) continue;
        if (!census_recall(self, each)) {
            census_keep(
                self, each,
                basis_measure(each->multiple.basis, each->live_settings, self->time_limit_ns));
            folder_save_index(self);
        }
        each->basis_bytes = census_recall(self, each);
        point_try(each);
    }
    misfits_drop(self->points);
}
