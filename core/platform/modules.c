/* Loading plug-ins of any kind. */
#include "platform/platform.h"
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char *or_nothing(const char *text) { return text ? text : ""; }

bool lull_names_a_module(const char *text) {
    size_t length = strlen(text);
    return strchr(text, '/') || (length > 3 && strcmp(text + length - 3, ".so") == 0);
}

static const char *open_module(const char *path, void **module) {
    /* Without a slash, dlopen would search. */
    if (!strchr(path, '/')) return "lull searches no folder, so start a path in this one with ./";
    struct stat file;
    if (stat(path, &file)) return or_nothing(strerror(errno));
    if (!S_ISREG(file.st_mode)) return "it is not a file";
    *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *module ? "" : or_nothing(dlerror());
}

const void *lull_module_load(const char *path, const char *symbol, const char *what,
                             lull_error *error) {
    void *module = NULL;
    const char *problem = open_module(path, &module);
    if (!module) {
        bool foreign = strstr(problem, "symbol: lull_") || strstr(problem, "liblull.so");
        lull_fail(error, LULL_INVALID, "cannot load %.120s: %s%s", path, problem,
                  foreign ? "; it was built for another version than lull " LULL_VERSION : "");
        return NULL;
    }
    const void *address = dlsym(module, symbol);
    if (address) return address;
    lull_fail(error, LULL_INVALID, "%.200s is no %s: it does not define %s", path, what, symbol);
    dlclose(module);
    return NULL;
}

bool lull_module_is_current(const char *what, const char *version, bool has_right_size,
                            lull_error *error) {
    return (strcmp(version, LULL_VERSION) == 0 && has_right_size) ||
           lull_fail(error, LULL_INVALID,
                     "the %s was built for lull %.20s, and this is lull %s%s: rebuild it", what,
                     version, LULL_VERSION, has_right_size ? "" : ", whose descriptor differs");
}
