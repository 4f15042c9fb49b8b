/* The probe that a sweep keeps with its results. */
#include "numa.h"
#include "tool/sweep/build.h"
#include "tool/sweep/child.h"

#define PROBE_TIME_LIMIT_NS (UINT64_C(3600) * 1000000000)

static bool has_several_nodes(void) {
    g_autofree lull_node_map *map = g_new0(lull_node_map, 1);
    bool several = lull_node_map_load(map, NULL, NULL) && !map->simulated && map->count > 1;
    lull_node_map_free(map);
    return several;
}

/* In a process of its own: the probe binds its thread, and a refusal must not end the sweep. */
static json_t *probe_here(void) {
    if (!has_several_nodes()) return json_null();
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool_path(), "topology", "--probe", "--json", NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_auto(child) ended = child_run(command, false, PROBE_TIME_LIMIT_NS);
    if (ended.result) return json_incref(json_object_get(ended.result, "probe"));
    return json_pack("{ss}", "error", ended.message);
}

json_t *probe_stored_in(const char *folder, const char *host) {
    static json_t *probe;
    if (probe) return json_incref(probe);
    g_autofree char *name = g_uri_escape_string(host, NULL, false);
    g_autofree char *path = text_of("%s/%s.probe", folder, name);
    if (!(probe = json_load_file(path, 0, NULL))) {
        probe = probe_here();
        if (json_object_get(probe, "pairs")) write_json(path, probe);
    }
    return json_incref(probe);
}
