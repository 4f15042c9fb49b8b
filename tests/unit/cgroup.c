/* The limits of control groups, read from imitations of the kernel's files. */
#include "platform/machine/machine.h"
#include "support/unit_kit.h"
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NONE UINT64_MAX

typedef struct file {
    const char *name, *text;
} file;

static void write_file(const char *root, file entry) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, entry.name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *stream = fopen(path, "we");
    assert_true(stream && fputs(entry.text, stream) >= 0 && fclose(stream) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* "self" stands for /proc/self/cgroup. */
#define ASSERT_LIMITS(cores, memory, ...)                                                          \
    assert_limits(cores, memory, (const file[]){__VA_ARGS__, {0}})

static void assert_limits(uint64_t cores, uint64_t memory_bytes, const file *files) {
    const char *temporary = getenv("TMPDIR");
    char root[PATH_MAX], membership[PATH_MAX + 8];
    snprintf(root, sizeof root, "%s/lull-cgroup-XXXXXX", temporary ? temporary : P_tmpdir);
    assert_non_null(mkdtemp(root));
    for (; files->name; files++) write_file(root, *files);
    snprintf(membership, sizeof membership, "%s/self", root);
    lull_cgroup_limits limits = lull_cgroup_limits_read(membership, root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    assert_int_equal(limits.cores, cores);
    assert_int_equal(limits.memory_bytes, memory_bytes);
}

static void version_2_rounds_a_quota_down_to_whole_cores(void **state) {
    (void)state;
    ASSERT_LIMITS(2, 8589934592, {"self", "0::/app\n"}, {"app/cpu.max", "250000 100000\n"},
                  {"app/memory.max", "8589934592\n"});
    ASSERT_LIMITS(1, NONE, {"self", "0::/\n"}, {"cpu.max", "1000 100000\n"});
}

static void version_1_has_a_tree_for_each_controller(void **state) {
    (void)state;
    ASSERT_LIMITS(2, 1048576, {"self", "9:pids:/x\n5:memory:/m\n3:cpu,cpuacct:/c\n0::/\n"},
                  {"cpu,cpuacct/c/cpu.cfs_quota_us", "100000\n"},
                  {"cpu,cpuacct/c/cpu.cfs_period_us", "50000\n"},
                  {"memory/m/memory.limit_in_bytes", "1048576\n"},
                  {"memory/c/memory.limit_in_bytes", "4096\n"});
}

static void a_hierarchy_may_name_its_controllers_in_any_order(void **state) {
    (void)state;
    ASSERT_LIMITS(2, NONE, {"self", "3:cpuacct,cpu:/c\n4:cpuset:/d\n"},
                  {"cpu,cpuacct/c/cpu.cfs_quota_us", "100000\n"},
                  {"cpu,cpuacct/c/cpu.cfs_period_us", "50000\n"},
                  {"cpu,cpuacct/d/cpu.cfs_quota_us", "50000\n"},
                  {"cpu,cpuacct/d/cpu.cfs_period_us", "50000\n"});
}

static void the_tightest_ancestor_binds_and_a_sibling_does_not(void **state) {
    (void)state;
    ASSERT_LIMITS(2, 5000, {"self", "0::/a/b/c\n"}, {"a/cpu.max", "200000 100000\n"},
                  {"a/b/cpu.max", "max 100000\n"}, {"a/b/c/cpu.max", "800000 100000\n"},
                  {"a/memory.max", "9000\n"}, {"a/b/c/memory.max", "5000\n"},
                  {"a/other/memory.max", "1000\n"});
}

static void a_container_that_sees_only_the_root_finds_its_limit(void **state) {
    (void)state;
    ASSERT_LIMITS(NONE, 4096, {"self", "0::/pods/a:b\n"}, {"memory.max", "4096\n"});
    ASSERT_LIMITS(NONE, 8192, {"self", "4:memory:/pods/a"},
                  {"memory/memory.limit_in_bytes", "8192\n"});
}

static void unlimited_missing_and_garbled_files_set_no_limit(void **state) {
    (void)state;
    ASSERT_LIMITS(NONE, NONE, {"self", "0::/\n"}, {"cpu.max", "max 100000\n"},
                  {"memory.max", "max\n"});
    ASSERT_LIMITS(NONE, NONE, {"self", "1:cpu:/\n"}, {"cpu/cpu.cfs_quota_us", "-1\n"},
                  {"cpu/cpu.cfs_period_us", "100000\n"});
    ASSERT_LIMITS(NONE, NONE, {"self", "\njunk\n0::/\n"}, {"cpu.max", "5000 0\n"},
                  {"memory.max", ""});
    ASSERT_LIMITS(NONE, NONE, {"memory.max", "4096\n"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_rounds_a_quota_down_to_whole_cores),
        cmocka_unit_test(version_1_has_a_tree_for_each_controller),
        cmocka_unit_test(a_hierarchy_may_name_its_controllers_in_any_order),
        cmocka_unit_test(the_tightest_ancestor_binds_and_a_sibling_does_not),
        cmocka_unit_test(a_container_that_sees_only_the_root_finds_its_limit),
        cmocka_unit_test(unlimited_missing_and_garbled_files_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
