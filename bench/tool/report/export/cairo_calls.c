#include "cairo_calls.h"
#include "tool/sweep/support.h"
#include <dlfcn.h>

struct cairo_calls cairo;

static void *library;

static void *found(void *address) {
    if (!address) quit(EXIT_SYSTEM, "--export needs cairo, Debian's libcairo2: %s", dlerror());
    return address;
}

void cairo_calls_load(void) {
    library = found(dlopen("libcairo.so.2", RTLD_NOW));
#define LOOK_UP(name) *(void **)&cairo.name = found(dlsym(library, "cairo_" #name));
    EACH_CAIRO_CALL(LOOK_UP)
}

void cairo_calls_release(void) {
    void (*finish_fontconfig)(void);
    *(void **)&finish_fontconfig = dlsym(library, "FcFini");
    cairo.debug_reset_static_data();
    if (finish_fontconfig) finish_fontconfig();
}
