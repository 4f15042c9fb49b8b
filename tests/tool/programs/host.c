/* A host that does what its arguments say, one after another. It knows nothing of the tool. */
#include <endian.h>
#include <lull/lull.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAILED = 70, CHUNK_BYTES = 1000 };

static lull_heap *heap;
static lull_mutator *m;
static lull_error error;

static void must(bool succeeded) {
    if (succeeded) return;
    fprintf(stderr, "host: %s\n", error.message);
    exit(FAILED);
}

static void use(lull_heap *created) {
    must((heap = created));
    must((m = lull_attach(heap, &error)));
}

static void create(const char *options) {
    use(lull_heap_create(lull_collector_find("cms", &error), options, &error));
}

static void create_from_environment(const char *options) {
    use(lull_heap_create_from_environment("cms", options, &error));
}

static void destroy(const char *unused) {
    (void)unused;
    lull_detach(m);
    must(lull_heap_destroy(heap, &error));
}

static void show(const char *name) {
    const lull_collector *collector = lull_collector_of(heap);
    const lull_option *option = lull_option_find(lull_heap_options(), name);
    printf("%s %s\n", lull_collector_name(collector),
           lull_option_format(option, lull_heap_option(heap, option)).text);
}

static long number(const char *text) { return strtol(text, NULL, 10); }

static void collect(const char *times) {
    for (long i = 0; i < number(times); i++) lull_collect(m, LULL_COLLECT_FULL);
}

/* Leaves that many thousand bytes alive, and as many dead. */
static void keep(const char *chunks) {
    const lull_type *type = lull_type_register(
        heap, &(lull_type_spec){"chunk", sizeof(lull_array_header), .elements = LULL_BYTE_ARRAY},
        &error);
    must(type);
    for (long i = 0; i < 2 * number(chunks); i++) {
        lull_ref chunk = lull_alloc_array(m, type, CHUNK_BYTES);
        if (!chunk) error = *lull_last_error(m);
        must(chunk);
        if (i % 2) must(lull_root_push(m, chunk));
    }
}

static void print(const char *text) { puts(text); }

static void flood(const char *lines) {
    for (long i = 0; i < number(lines); i++) printf("line %ld\n", i);
}

static void leave(const char *status) { exit((int)number(status)); }
static void vanish(const char *status) { _exit((int)number(status)); }
static void crash(const char *signal) { raise((int)number(signal)); }
static void shell(const char *command) { must(system(command) == 0); }

static void hang(const char *text) {
    fprintf(stderr, "%s\n", text);
    for (;;) pause();
}

/* The child collects in a heap of its own, and exits in order. */
static void collect_in_child(const char *times) {
    pid_t child = fork();
    int status = 0;
    if (child) {
        must(waitpid(child, &status, 0) == child && status == 0);
        return;
    }
    create("heap=4m");
    collect(times);
    leave("0");
}

/* A thousand a second, of which the nth took n microseconds. */
static void serve(const char *requests) {
    const char *path = getenv("LULL_REQUESTS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file) return;
    for (uint64_t i = 1; i <= (uint64_t)number(requests); i++)
        fwrite((uint64_t[]){htole64(i * 1000000), htole64(i * 1000)}, sizeof(uint64_t), 2, file);
    fclose(file);
}

static const struct action {
    const char *name;
    void (*run)(const char *argument);
} actions[] = {{"create", create},
               {"environment", create_from_environment},
               {"destroy", destroy},
               {"show", show},
               {"collect", collect},
               {"keep", keep},
               {"print", print},
               {"flood", flood},
               {"exit", leave},
               {"_exit", vanish},
               {"raise", crash},
               {"shell", shell},
               {"hang", hang},
               {"serve", serve},
               {"fork", collect_in_child},
               {0}};

/* Each argument is NAME or NAME:ARGUMENT. */
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char *argument = argv[i];
        const char *name = strsep(&argument, ":");
        const struct action *action = actions;
        while (action->name && strcmp(action->name, name) != 0) action++;
        must(action->name || lull_fail(&error, LULL_INVALID, "no action '%s'", name));
        action->run(argument ? argument : "");
    }
    return 0;
}
