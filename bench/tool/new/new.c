/* lull new: a folder with a working collector or policy in it. */
#include "templates.h"
#include "tool/arguments/policies.h"
#include <argp.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 32, MAX_NAME = 40 };

typedef struct project {
    char *folder;
    const char *name, *from;
    struct file {
        const char *name;
        char *text;
    } files[MAX_FILES];
    size_t count;
} project;

static error_t take(int key, char *text, struct argp_state *state) {
    project *self = state->input;
    if (key == 'f')
        self->from = text;
    else if (key == ARGP_KEY_ARG && !self->folder)
        self->folder = text;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "give it a name, such as 'mine'");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool is_policy(const project *self) {
    return policy_kind_named(self->from) < LULL_POLICY_KINDS;
}

/* The name goes into C, CMake and commands, so it is kept to what is plain text in all of them. */
static void take_name(project *self) {
    for (size_t end = strlen(self->folder); end > 1 && self->folder[end - 1] == '/';)
        self->folder[--end] = '\0';
    const char *slash = strrchr(self->folder, '/'),
               *name = self->name = slash ? slash + 1 : self->folder;
    bool plain = isalpha((unsigned char)*name) && strlen(name) <= MAX_NAME;
    for (const char *at = name; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("-_", *at);
    lull_error error;
    if (!plain)
        lull_fail(&error, LULL_INVALID,
                  "'%.60s' is no name: it takes a letter, then up to %d letters, digits, - and _",
                  name, MAX_NAME - 1);
    else if (is_policy(self) ? !!lull_policy_find(self->from, name, NULL)
                             : !!lull_collector_find(name, NULL))
        lull_fail(&error, LULL_INVALID,
                  "'%s' is a built-in %s, and results would not tell the two apart", name,
                  is_policy(self) ? "policy" : "collector");
    else
        return;
    die(&error);
}

static char *renamed(const template_file *source, const char *name) {
    char *member = text_of(".name = \"%s\"", source->origin);
    const char *at = strstr(source->text, member);
    char *text = at ? text_of("%.*s.name = \"%s\"%s", (int)(at - source->text), source->text, name,
                              at + strlen(member))
                    : text_of("%s", source->text);
    free(member);
    return text;
}

static void add_sources(project *self) {
    lull_suggestion suggestion = {.typed = self->from};
    for (const template_file *each = template_files; each->name; each++) {
        lull_suggestion_offer(&suggestion, each->origin);
        if (!lull_names_match(suggestion.typed, each->origin)) continue;
        self->from = each->origin;
        self->files[self->count++] = (struct file){each->name, renamed(each, self->name)};
    }
    if (self->count) return;
    lull_error error;
    lull_fail_unknown(&error, "collector or policy to start from", &suggestion);
    die(&error);
}

/* A build tree has the package beside the tool. */
static char *find_package_folder(void) {
    char *tool = must_have(realpath("/proc/self/exe", NULL)), *folder = dirname(tool);
    char *beside = text_of("%s/lull-config.cmake", folder);
    char *found = access(beside, R_OK) == 0 ? text_of("%s", folder)
                                            : text_of("%s/%s", folder, package_folder);
    free(beside);
    free(tool);
    return found;
}

static char *collector_rules(const project *self) {
    bool has_barrier = false;
    for (size_t i = 0; i < self->count; i++)
        has_barrier |= strcmp(self->files[i].name, "barrier.h") == 0;
    return text_of("file(GLOB sources CONFIGURE_DEPENDS *.c)\n"
                   "lull_add_collector(%s ${sources} MODELS ocaml%s)\n",
                   self->name, has_barrier ? " INLINE_BARRIER barrier.h" : "");
}

static char *policy_rules(const project *self) {
    return text_of("lull_add_policy(%s policy.c)\n\n"
                   "enable_testing()\n"
                   "lull_add_policy_test(%s test.c policy.c)\n",
                   self->name, self->name);
}

/* How to check and to run what was built, with `indent` before each line. */
static char *next_commands(const project *self, const char *indent) {
    if (is_policy(self))
        return text_of("%sctest --test-dir out --output-on-failure\n"
                       "%slull run cache --%s=out/%s.so\n",
                       indent, indent, self->from, self->name);
    return text_of("%slull check out/%s.so\n%slull run cache --collector=out/%s.so\n", indent,
                   self->name, indent, self->name);
}

static char *readme(const project *self) {
    char *commands = next_commands(self, "    ");
    char *text = text_of(
        "# %s\n\n"
        "A %s for lull, which started as a copy of `%s`. In this folder:\n\n"
        "    cmake -S . -B out && cmake --build out\n"
        "%s"
        "    lull list out/%s.so\n\n"
        "lull's %s how to change it. Rebuild it for each release of\nlull.\n",
        self->name, is_policy(self) ? "policy" : "garbage collector", self->from, commands,
        self->name, is_policy(self) ? "`policies.md` says" : "`tutorial.md` and `hooks.md` say");
    free(commands);
    return text;
}

static void add_build_files(project *self) {
    char *package = find_package_folder();
    char *rules = is_policy(self) ? policy_rules(self) : collector_rules(self);
    self->files[self->count++] = (struct file){
        "CMakeLists.txt",
        text_of("cmake_minimum_required(VERSION 3.25)\n"
                "project(%s C)\n\n"
                "# The hint is the lull that wrote this. -Dlull_DIR=... picks another.\n"
                "find_package(lull REQUIRED HINTS [=====[%s]=====])\n\n%s",
                self->name, strstr(package, "]=====]") ? "" : package, rules)};
    self->files[self->count++] = (struct file){"README.md", readme(self)};
    free(rules);
    free(package);
}

static bool write_file(int folder, const struct file *file) {
    int fd = openat(folder, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) return false;
    bool written = dprintf(fd, "%s", file->text) >= 0;
    if (close(fd) == 0 && written) return true;
    int cause = errno;
    unlinkat(folder, file->name, 0);
    errno = cause;
    return false;
}

/* All of the files, or none. */
static void write_files(const project *self) {
    lull_error error;
    int folder = mkdir(self->folder, 0777) && errno != EEXIST
                     ? -1
                     : open(self->folder, O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        lull_fail(&error, LULL_INVALID, "cannot make the folder %.200s: %s", self->folder,
                  strerror(errno));
        die(&error);
    }
    for (size_t i = 0; i < self->count; i++) {
        if (write_file(folder, &self->files[i])) continue;
        lull_fail(&error, errno == EEXIST ? LULL_INVALID : LULL_SYSTEM,
                  "cannot write %.200s/%s: %s; nothing was changed", self->folder,
                  self->files[i].name, strerror(errno));
        while (i) unlinkat(folder, self->files[--i].name, 0);
        die(&error);
    }
    close(folder);
}

int command_new(int argc, char **argv) {
    static char command[] = "lull new";
    static const struct argp_option options[] = {
        {"from", 'f', "ORIGIN", 0,
         "Start from a copy of a built-in collector, or of an example: starter (the default), "
         "generational, concurrent or baker. For a policy: pacer, trigger, young-sizing or "
         "region-choice"},
        {0}};
    project self = {.from = "starter"};
    argv[0] = command;
    argp_parse(
        &(struct argp){
            options, take, "NAME",
            "Write a folder with a working collector or policy. No file is overwritten."},
        argc, argv, 0, NULL, &self);
    take_name(&self);
    add_sources(&self);
    add_build_files(&self);
    write_files(&self);

    printf("Wrote %s, from %s. Next:\n  cmake -S ", self.name, self.from);
    print_for_shell(self.folder);
    char *commands = next_commands(&self, "  ");
    printf(" -B out && cmake --build out\n%s", commands);
    free(commands);
    while (self.count) free(self.files[--self.count].text);
    return 0;
}
