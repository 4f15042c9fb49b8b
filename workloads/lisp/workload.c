/* The host: it gives each thread an interpreter, and maps programs on set-up, steps and finish. */
#include "benchmarks.h"
#include "common.h"
#include "primitives.h"
#include <errno.h>
#include <stdlib.h>

/* The second is a guess: nothing says how much a user's program keeps. */
enum { INTERPRETER_BYTES = 32 << 10, PROGRAM_BYTES = 32 << 20 };

typedef struct settings {
    uint64_t program, stepwise, benchmark;
} settings;

static const lull_option options[] = {
    {"program", LULL_OPTION_PATH, offsetof(settings, program), "none",
     .help = "A program to run in place of the benchmarks. Each step runs all of it; the default "
             "is then one step, and no warm-up"},
    {"stepwise", LULL_OPTION_FLAG, offsetof(settings, stepwise), "off", 0, 1,
     "Run the program as set-up, and then call its (step n) for each step and its (finish)"},
    {"benchmark", LULL_OPTION_CHOICE, offsetof(settings, benchmark), "all",
     .choices = benchmark_names, .help = "The built-in program; 'all' gives each a step in turn"},
    {0},
};

typedef struct program {
    lull_root *step, *finish; /* The second may hold NULL. */
} program;

typedef struct host {
    lull_instance run;
    lisp vm;
    program programs[BENCHMARKS];
    size_t program_count;
    uint64_t step_number;
    bool mid_line;
} host;

static bool is_script(const void *chosen) {
    return ((const settings *)chosen)->program && !((const settings *)chosen)->stepwise;
}

static bool includes(const settings *chosen, size_t benchmark) {
    return chosen->benchmark == BENCHMARKS || chosen->benchmark == benchmark;
}

static void write_output(lisp *vm, const char *bytes, size_t length) {
    host *self = vm->host;
    lull_enter_blocking(vm->m); /* A full pipe must not hold up a pause. */
    for (size_t i = 0; i < length; i++) fold(&self->run, (unsigned char)bytes[i]);
    if (length && self->run.output) {
        fwrite(bytes, 1, length, self->run.output);
        self->mid_line = bytes[length - 1] != '\n';
    }
    lull_leave_blocking(vm->m);
}

/* So that the tool's own words come after the program's, on a line of their own. */
static void end_output(host *self) {
    if (!self->run.output) return;
    lull_enter_blocking(self->run.m);
    if (self->mid_line) fputc('\n', self->run.output);
    fflush(self->run.output);
    lull_leave_blocking(self->run.m);
}

static value random_below(const call *c) {
    int64_t bound = integer_argument(c, 0);
    expect(c, 0, bound > 0, "a positive integer");
    return integer((int64_t)(next_random(c->vm->host) % (uint64_t)bound));
}

static value workload_size(const call *c) {
    return integer((int64_t)((host *)c->vm->host)->run.size);
}

static const primitive_spec host_primitives[] = {
    {"random", random_below, 1, 1},
    {"workload-size", workload_size, 0, 0},
    {0},
};

/* An object's address differs from run to run, so only an immediate counts. */
static void call_and_fold(lisp *vm, size_t count) {
    value result = lisp_call(vm, count);
    fold(vm->host, lull_is_immediate(result) ? (uintptr_t)result : 0);
}

/* Moves a global's value to a new root, so that the next program can use the name. */
static lull_root *take_global(lisp *vm, const char *name, bool shared_name) {
    symbol *found = lisp_intern(vm, name, strlen(name));
    lull_root *root = push(vm, lull_load(vm->m, &found->global));
    if (shared_name) lull_store(vm->m, found, &found->global, NULL);
    return root;
}

static void load(host *self, source text) {
    lisp *vm = &self->vm;
    const settings *chosen = self->run.settings;
    program *loaded = &self->programs[self->program_count++];
    lisp_compile(vm, text);
    if (is_script(chosen)) {
        *loaded = (program){top(vm, 1)};
        loaded->finish = push(vm, NULL);
        return;
    }
    call_and_fold(vm, 0);
    loaded->step = take_global(vm, "step", !chosen->program);
    loaded->finish = take_global(vm, "finish", !chosen->program);
    if (!get(loaded->step)) lisp_fail(vm, NULL, "--stepwise needs a definition of (step n)");
}

static void load_programs(lisp *vm) {
    host *self = vm->host;
    const settings *chosen = self->run.settings;
    lisp_open(vm);
    lisp_define_primitives(vm, host_primitives);
    if (chosen->program) load(self, *(source *)self->run.shared);
    for (size_t i = 0; i < BENCHMARKS && !chosen->program; i++)
        if (includes(chosen, i))
            load(self, (source){"(benchmark)", benchmarks[i].source, strlen(benchmarks[i].source)});
}

static void call_step(lisp *vm) {
    host *self = vm->host;
    bool numbered = !is_script(self->run.settings);
    push(vm, get(self->programs[self->step_number % self->program_count].step));
    if (numbered) push(vm, integer((int64_t)self->step_number));
    call_and_fold(vm, numbered);
}

static void call_finish(lisp *vm) {
    host *self = vm->host;
    for (const program *each = self->programs; each < self->programs + self->program_count;
         each++) {
        if (!get(each->finish)) continue;
        push(vm, get(each->finish));
        call_and_fold(vm, 0);
    }
}

static void perform(host *self, lisp_task *task) {
    lull_error error;
    if (lisp_protect(&self->vm, task, &error)) return;
    end_output(self);
    lull_give_up(&self->run, &error);
}

/* Once for all threads, since it may be a pipe. The reader refuses the byte past its limit. */
static void read_program(lull_instance *run) {
    const settings *chosen = run->settings;
    const char *path = lull_option_path(chosen->program);
    if (!path) return;
    if (chosen->benchmark != BENCHMARKS)
        lull_give_up(run, &(lull_error){LULL_INVALID, "give --program or --benchmark, not both"});
    lull_enter_blocking(run->m);
    char *bytes = malloc(MAX_TEXT + 1);
    FILE *file = bytes ? fopen(path, "rb") : NULL;
    *(source *)run->shared = (source){path, bytes, file ? fread(bytes, 1, MAX_TEXT + 1, file) : 0};
    lull_error error = {LULL_OK};
    if (!file || ferror(file))
        lull_fail(&error, LULL_INVALID, "%.280s:1: cannot read the program: %s", path,
                  strerror(errno));
    if (file) fclose(file);
    lull_leave_blocking(run->m);
    if (error.status) lull_give_up(run, &error);
}

static void free_program(lull_instance *run) { free((char *)((source *)run->shared)->bytes); }

static void set_up(lull_instance *run) {
    host *self = (host *)run;
    /* What the benchmarks print goes to the checksum alone. */
    if (!((const settings *)run->settings)->program) run->output = NULL;
    self->vm = (lisp){run->m, self, write_output};
    perform(self, load_programs);
}

static void step(lull_instance *run, uint64_t number) {
    host *self = (host *)run;
    self->step_number = number;
    perform(self, call_step);
}

static void finish(lull_instance *run) {
    host *self = (host *)run;
    perform(self, call_finish);
    end_output(self);
    lisp_close(&self->vm);
}

static uint64_t peak_live_bytes(uint64_t size, const void *chosen) {
    if (((const settings *)chosen)->program) return PROGRAM_BYTES;
    uint64_t bytes = INTERPRETER_BYTES;
    for (size_t i = 0; i < BENCHMARKS; i++)
        if (includes(chosen, i)) bytes += size * benchmarks[i].live_bytes;
    return bytes;
}

LULL_WORKLOAD(
    lisp, .summary = "Interprets Lisp: benchmarks that each keep SIZE entries, or your own program",
    .min_size = 1, .max_size = MAX_CHOICES, .default_size = 50000, .default_warmup = 50000,
    .default_ops = 200000, .peak_live_bytes = peak_live_bytes, .options = options,
    .settings_bytes = sizeof(settings), .instance_bytes = sizeof(host),
    .shared_bytes = sizeof(source), .set_up = set_up, .step = step, .finish = finish,
    .set_up_shared = read_program, .finish_shared = free_program, .is_script = is_script);
