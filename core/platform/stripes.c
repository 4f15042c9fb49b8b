#include "platform/platform.h"
#include <lull/kit/scheduler.h>

/* A replay must not depend on which threads the process has had. */
unsigned lull_stripe(void) {
    static unsigned threads;
    static __thread unsigned number __attribute__((tls_model("initial-exec")));
    if (LULL_UNLIKELY(!number)) number = LULL_ADD(threads, 1) + 1;
    return lull_thread_scheduler ? 0 : number;
}
