#include "machine.h"
#include <hwloc.h>
#include <string.h>
#include <sys/utsname.h>

static const char unknown[] = "unknown";

static hwloc_topology_t topology(void) {
    static hwloc_topology_t loaded;
    if (!loaded && (hwloc_topology_init(&loaded) || hwloc_topology_load(loaded)))
        quit(EXIT_SYSTEM, "cannot find out the machine's topology");
    return loaded;
}

static const char *cpu_model(void) {
    hwloc_obj_t package = hwloc_get_obj_by_type(topology(), HWLOC_OBJ_PACKAGE, 0);
    const char *model =
        hwloc_obj_get_info_by_name(package ? package : hwloc_get_root_obj(topology()), "CPUModel");
    return model ? model : unknown;
}

/* "1 NUMANode, 1 Package, 1 L3 of 32 MiB, ..., 4 Core, 8 PU" */
static json_t *levels(void) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d NUMANode", hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_NUMANODE));
    for (int depth = 1; depth < hwloc_topology_get_depth(topology()); depth++) {
        hwloc_obj_t first = hwloc_get_obj_by_depth(topology(), depth, 0);
        char type[32];
        hwloc_obj_type_snprintf(type, sizeof type, first, 0);
        g_string_append_printf(text, ", %u %s", hwloc_get_nbobjs_by_depth(topology(), depth), type);
        if (hwloc_obj_type_is_cache(first->type))
            g_string_append_printf(text, " of %s", lull_format_size(first->attr->cache.size).text);
    }
    return json_string(text->str);
}

/* The file's one word, or the one of several that is in brackets. */
static json_t *kernel_setting(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) return json_string(unknown);
    const char *bracket = strchr(text, '['), *word = bracket ? bracket + 1 : text;
    return json_stringn(word, strcspn(word, "]\n"));
}

json_t *machine_now(void) {
    struct utsname system = {0};
    uname(&system);
    return must_have(json_pack(
        "{ss ss si so so so so}", "host", system.nodename, "cpu", cpu_model(), "cores",
        hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE), "topology", levels(), "kernel",
        json_sprintf("%s %s %s", system.sysname, system.release, system.machine), "governor",
        kernel_setting("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"), "huge_pages",
        kernel_setting("/sys/kernel/mm/transparent_hugepage/enabled")));
}
