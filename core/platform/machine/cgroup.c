/* hwloc follows a control group's cpuset, but not its CPU quota or its memory limit. */
#include "platform/machine/machine.h"
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's `field`th number, from 0. "max", -1 and a missing file all give 0: no limit. */
static uint64_t read_number(const char *folder, const char *name, int field) {
    char path[PATH_MAX + 32], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    char *at = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    while (at && field-- >= 0) number = strtoll(at, &at, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static void tighten(lull_cgroup_limits *limits, const char *folder, bool unified) {
    uint64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    uint64_t memory = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
    /* Rounded down: a thread more would use the quota up early, and all would then wait. */
    if (quota && period) limits->cores = lull_min(limits->cores, lull_max(quota / period, 1));
    if (memory) limits->memory_bytes = lull_min(limits->memory_bytes, memory);
}

/* A parent's limit binds too, and a container may see only the root. */
static void tighten_upward(lull_cgroup_limits *limits, const char *root, const char *path,
                           bool unified) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, path);
    for (size_t length = strlen(root); strlen(folder) >= length; *strrchr(folder, '/') = '\0')
        tighten(limits, folder, unified);
}

static bool lists(const char *controllers, const char *wanted) {
    char list[NAME_MAX + 3], item[16];
    snprintf(list, sizeof list, ",%.255s,", controllers);
    snprintf(item, sizeof item, ",%s,", wanted);
    return strstr(list, item);
}

static bool share_a_limit(const char *controllers, const char *others) {
    return (lists(controllers, "cpu") && lists(others, "cpu")) ||
           (lists(controllers, "memory") && lists(others, "memory"));
}

/* A hierarchy's folder may name its controllers in any order. */
static void tighten_hierarchy(lull_cgroup_limits *limits, const char *mount,
                              const char *controllers, const char *path) {
    DIR *folders = share_a_limit(controllers, controllers) ? opendir(mount) : NULL;
    if (!folders) return;
    for (const struct dirent *each; (each = readdir(folders));) {
        char root[PATH_MAX / 2];
        snprintf(root, sizeof root, "%s/%s", mount, each->d_name);
        if (share_a_limit(controllers, each->d_name)) tighten_upward(limits, root, path, false);
    }
    closedir(folders);
}

lull_cgroup_limits lull_cgroup_limits_read(const char *membership, const char *mount) {
    lull_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file) return limits;
    /* Each line is "id:controllers:path". Version 2 names no controllers. */
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        if (path && *controllers) tighten_hierarchy(&limits, mount, controllers, path);
        if (path && !*controllers) tighten_upward(&limits, mount, path, true);
    }
    fclose(file);
    return limits;
}
