/* The choice of regions on simulated loads, beside lull's own. The less is copied, the better. */
#undef NDEBUG
#include <assert.h>
#include <lull/simulation.h>
#include <stdio.h>

int main(void) {
    const lull_policy *mine = &lull_policy_module,
                      *by_value = lull_policy_find("region-choice", "value", NULL);
    for (lull_load_shape shape = 0; shape < LULL_LOAD_SHAPES; shape++) {
        lull_load load = lull_load_of(shape, 1, 1);
        lull_outcome got = lull_simulate(mine, NULL, load),
                     usual = lull_simulate(by_value, NULL, load);
        fprintf(stderr, "load %u: copied %s, and under lull's own %s\n", shape,
                lull_format_size(got.copied_bytes).text, lull_format_size(usual.copied_bytes).text);
        assert(got.copied_bytes < usual.copied_bytes);
        assert(got.counters[0] > 0);
    }

    /* Taking the young first copies what was about to die. */
    lull_load steady = lull_load_of(LULL_LOAD_STEADY, 1, 1);
    assert(lull_simulate(mine, "age-weight=-0.5", steady).copied_bytes >
           lull_simulate(mine, NULL, steady).copied_bytes);
    return 0;
}
