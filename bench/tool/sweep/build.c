#include "build.h"
#include "point.h"
#include "tool/program/plan.h"
#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>

const char *tool_path(void) {
    static char *path;
    if (!path) path = absolute_path("/proc/self/exe");
    return path;
}

static const char *library_path(void) {
    Dl_info library;
    return dladdr(lull_heap_options(), &library) ? library.dli_fname : tool_path();
}

/* This is asked after every run, so a file is read again only if it has been touched. */
static const char *digest_of_file(const char *path) {
    static json_t *digests;
    if (!digests) digests = json_object();
    struct stat file;
    if (stat(path, &file)) quit(EXIT_SYSTEM, "cannot read %s: %s", path, g_strerror(errno));
    g_autofree char *key =
        text_of("%ju %ju %jd %ld", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    if (text_at(digests, key)) return text_at(digests, key);

    GError *error = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &error);
    if (!mapped) quit(EXIT_SYSTEM, "%s", error->message);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    set_text(digests, key, digest);
    return text_at(digests, key);
}

json_t *build_of(const json_t *settings) {
    g_autoptr(json_t) binaries = json_pack("{ss ss}", "tool", digest_of_file(tool_path()),
                                           "library", digest_of_file(library_path()));
    g_autofree char *build = digest_of_object(binaries);
    json_t *modules = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)settings, name, value) {
        const char *text = json_string_value(value);
        if (g_path_is_absolute(text)) set_text(modules, name, digest_of_file(text));
    }
    if (is_of_program(settings)) {
        const char *workload = text_at(settings, "workload");
        g_autofree char *path =
            executable_for(suite_find(workload), workload, text_at(settings, "collector"));
        set_text(modules, "workload", digest_of_file(path));
    }
    return json_pack("{ss so}", "build", build, "modules", modules);
}

bool same_build(const json_t *one, const json_t *other) {
    return json_equal(json_object_get(one, "build"), json_object_get(other, "build")) &&
           json_equal(json_object_get(one, "modules"), json_object_get(other, "modules"));
}
