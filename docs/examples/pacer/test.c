/* The pacer on simulated loads, beside lull's own. */
#undef NDEBUG
#include <assert.h>
#include <lull/simulation.h>
#include <stdio.h>

int main(void) {
    const lull_policy *mine = &lull_policy_module,
                      *built_in = lull_policy_find("pacer", "built-in", NULL);
    for (lull_load_shape shape = 0; shape < LULL_LOAD_SHAPES; shape++) {
        /* Without help, the marker would be outrun. */
        lull_load heavy = lull_load_of(shape, 2, 1);
        lull_outcome got = lull_simulate(mine, NULL, heavy),
                     usual = lull_simulate(built_in, NULL, heavy);
        fprintf(stderr, "load %u: helped for %s, and under lull's own for %s\n", shape,
                lull_format_time(got.assist_ns).text, lull_format_time(usual.assist_ns).text);
        assert(got.exhaustions == 0);
        assert(got.assist_ns < 2 * usual.assist_ns);
        assert(got.longest_slice_ns <= LULL_SIMULATED_TARGET_NS / 4);
        assert(got.counters[0] > 0);

        /* A light load loses under 1% of its time. */
        got = lull_simulate(mine, NULL, lull_load_of(shape, 0.1, 1));
        assert(got.assist_ns < LULL_SIMULATED_MS * UINT64_C(1000000) / 100);
    }

    /* The gain is what keeps a cycle from the long slices of the last resort. */
    lull_load steady = lull_load_of(LULL_LOAD_STEADY, 2, 1);
    assert(lull_simulate(mine, NULL, steady).longest_slice_ns <
           lull_simulate(mine, "gain=0", steady).longest_slice_ns);
    return 0;
}
