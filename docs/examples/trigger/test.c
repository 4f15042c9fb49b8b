/* The trigger on simulated loads, beside lull's own. No pacer saves a cycle that starts late. */
#undef NDEBUG
#include <assert.h>
#include <lull/simulation.h>
#include <stdio.h>

int main(void) {
    const lull_policy *mine = &lull_policy_module,
                      *built_in = lull_policy_find("trigger", "built-in", NULL);
    for (lull_load_shape shape = 0; shape < LULL_LOAD_SHAPES; shape++) {
        lull_load load = lull_load_of(shape, 0.9, 1);
        lull_outcome got = lull_simulate(mine, NULL, load),
                     usual = lull_simulate(built_in, NULL, load);
        fprintf(stderr, "load %u: %d cycles, and under lull's own %d\n", shape, (int)got.cycles,
                (int)usual.cycles);
        assert(got.exhaustions == 0);
        /* Collecting without a break would also end in time. */
        assert(got.cycles > 0 && got.cycles < 2 * usual.cycles);
    }

    /* The margin is what saves a cycle when the share alone would start it too late. */
    lull_load steady = lull_load_of(LULL_LOAD_STEADY, 0.9, 1);
    assert(lull_simulate(mine, "fill=0.9 margin=0", steady).exhaustions >
           lull_simulate(mine, "fill=0.9", steady).exhaustions);
    assert(lull_simulate(mine, "fill=0.9", steady).counters[1] > 0);
    return 0;
}
