#include "shim.h"
#include <benchmark/benchmark.h>

namespace {

bool next(lull_benchmark_run *run, unsigned iterations) {
    auto *state = static_cast<benchmark::State *>(run->state);
    if (run->ns) state->SetIterationTime(static_cast<double>(run->ns) / 1e9);
    return state->KeepRunningBatch(iterations);
}

} // namespace

void shim_initialise(int *argc, char **argv, void (*help)(void)) {
    benchmark::Initialize(argc, argv, help);
}
void shim_print_flags(void) { benchmark::PrintDefaultHelp(); }
void shim_add_context(const char *key, const char *value) {
    benchmark::AddCustomContext(key, value);
}

void shim_register(const lull_benchmark *benchmark,
                   void (*around)(const lull_benchmark *, lull_benchmark_run *)) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library's registry owns it.
    auto *entry = benchmark::RegisterBenchmark(benchmark->name, [=](benchmark::State &state) {
        lull_benchmark_run run = {};
        run.argument = benchmark->arguments[0] ? state.range(0) : 0;
        run.next = next;
        run.state = &state;
        around(benchmark, &run);
        if (run.skipped) state.SkipWithError(run.skipped);
        if (run.bytes_per_iteration)
            state.SetBytesProcessed(state.iterations() *
                                    static_cast<int64_t>(run.bytes_per_iteration));
    });
    for (int64_t argument : benchmark->arguments) {
        if (!argument) break;
        entry->Arg(argument);
    }
    if (benchmark->times_itself)
        entry->UseManualTime()->Iterations(15)->Unit(benchmark::kMicrosecond);
    else
        entry->UseRealTime();
}

size_t shim_run(void) {
    size_t count = benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return count;
}
