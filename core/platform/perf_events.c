/* libpfm is loaded on demand, since its tables would take megabytes from every host. */
#include "platform/perf_events.h"
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FUNCTION(library, name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static bool encode(const char *name, struct perf_event_attr *attributes, lull_error *error) {
    void *pfm = dlopen("libpfm.so.4", RTLD_NOW);
    if (!pfm) return lull_fail(error, LULL_SYSTEM, "counters: %.200s", dlerror());
    pfm_perf_encode_arg_t wanted = {attributes, .size = sizeof wanted};
    int failure = FUNCTION(pfm, pfm_initialize)();
    if (!failure)
        failure =
            FUNCTION(pfm, pfm_get_os_event_encoding)(name, PFM_PLM3, PFM_OS_PERF_EVENT, &wanted);
    return !failure || lull_fail(error, LULL_INVALID, "counters: '%s' on this machine: %s", name,
                                 FUNCTION(pfm, pfm_strerror)(failure));
}

/* Unless its name says otherwise, an event counts outside the kernel, as any user may ask. The
 * scheduler's happen only inside. */
bool lull_perf_event_find(lull_perf_event *event, lull_error *error) {
    struct perf_event_attr found = {.size = sizeof found};
    lull_forks_hold();
    bool is_known = encode(event->name, &found, error);
    lull_forks_release();
    event->type = found.type;
    event->configs[0] = found.config;
    event->configs[1] = found.config1;
    event->configs[2] = found.config2;
    event->in_user = !found.exclude_user;
    event->in_kernel = !found.exclude_kernel || (found.type == PERF_TYPE_SOFTWARE &&
                                                 (found.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                  found.config == PERF_COUNT_SW_CPU_MIGRATIONS));
    return is_known;
}

int lull_perf_event_open(const lull_perf_event *event) {
    struct perf_event_attr attributes = {.type = event->type,
                                         .size = sizeof attributes,
                                         .config = event->configs[0],
                                         .config1 = event->configs[1],
                                         .config2 = event->configs[2],
                                         .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .exclude_user = !event->in_user,
                                         .exclude_kernel = !event->in_kernel,
                                         .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Hardware that has too few counters takes turns, and the kernel says for how long. */
uint64_t lull_perf_event_read(int file) {
    struct {
        uint64_t count, enabled_ns, running_ns;
    } read_out;
    if (file < 0 || read(file, &read_out, sizeof read_out) < 0 || !read_out.running_ns) return 0;
    if (read_out.running_ns == read_out.enabled_ns) return read_out.count;
    return (uint64_t)((double)read_out.count * (double)read_out.enabled_ns /
                      (double)read_out.running_ns);
}
