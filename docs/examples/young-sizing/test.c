/* The young sizing on simulated loads, beside lull's own. */
#undef NDEBUG
#include <assert.h>
#include <lull/simulation.h>
#include <stdio.h>

int main(void) {
    const lull_policy *mine = &lull_policy_module,
                      *built_in = lull_policy_find("young-sizing", "built-in", NULL);
    for (lull_load_shape shape = 0; shape < LULL_LOAD_SHAPES; shape++) {
        lull_load load = lull_load_of(shape, 1, 1);
        lull_outcome got = lull_simulate(mine, NULL, load),
                     usual = lull_simulate(built_in, NULL, load);
        fprintf(stderr, "load %u: %d pauses, %d too long; under lull's own %d and %d\n", shape,
                (int)got.pauses, (int)got.pauses_over_target, (int)usual.pauses,
                (int)usual.pauses_over_target);
        assert(got.pauses_over_target < got.pauses / 20);
        /* A tiny eden would also keep the target. */
        assert(got.pauses < usual.pauses);
        assert(got.counters[0] > 0);
    }

    /* Longer pauses give objects the time to die. */
    lull_load steady = lull_load_of(LULL_LOAD_STEADY, 1, 1);
    assert(lull_simulate(mine, "aim=0.9", steady).promoted_bytes <
           lull_simulate(mine, NULL, steady).promoted_bytes);
    return 0;
}
