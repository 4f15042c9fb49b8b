#include "suite.h"
#include "tool/sweep/build.h"

/* The most that OCaml's integers hold. */
#define MAX_INTEGER ((UINT64_C(1) << 62) - 1)

const lull_option input_options[] = {
    {"input", LULL_OPTION_CHOICE, 0, "small", .help = "Which of its two inputs the program gets",
     .choices = (const char *const[]){"small", "large", NULL}},
    {0},
};

const lull_option service_options[] = {
    {"size", LULL_OPTION_COUNT, 0, "auto", 1, MAX_INTEGER,
     "Of the resident state. Auto: the service's default"},
    {"warmup", LULL_OPTION_COUNT, 0, "auto", 0, MAX_INTEGER, "Requests that are not timed"},
    {"ops", LULL_OPTION_COUNT, 0, "auto", 0, MAX_INTEGER, "Timed requests"},
    {"rate", LULL_OPTION_COUNT, 0, "auto", 0, 1000000000,
     "Requests due each second; 0 runs at full speed"},
    {"seed", LULL_OPTION_COUNT, 0, "auto", 0, MAX_INTEGER, "Of the requests"},
    {0},
};

const lull_option stock_options[] = {
    {"ocamlrunparam", LULL_OPTION_TEXT, 0, "none",
     .help = "The value of OCAMLRUNPARAM, such as s=4M,o=200. Coq drops its own settings if it is "
             "set at all"},
    {0},
};

const suite_program suite[] = {
    {"ocamlopt", "OCaml's native-code compiler",
     "ocaml ocaml-findlib ocaml-compiler-libs ocaml-source", input_options},
    {"coqc", "Coq checks proofs", "libcoq-core-ocaml-dev libcoq-stdlib coq", input_options},
    {"why3", "Why3 generates verification conditions",
     "libwhy3-ocaml-dev why3 why3-examples libmenhir-ocaml-dev", input_options},
    {"frama-c", "Frama-C analyses a C program",
     "frama-c-base zlib1g-dev libfindlib-ocaml-dev libzarith-ocaml-dev "
     "libppx-deriving-ocaml-dev libyojson-ocaml-dev",
     input_options},
    {"js_of_ocaml", "Compiles bytecode to JavaScript", "libjs-of-ocaml-dev", input_options},
    {"service", "An open-loop service in OCaml, with a large resident state",
     "ocaml ocaml-findlib libyojson-ocaml-dev", service_options},
    {0},
};

const suite_program *suite_find(const char *name) {
    for (const suite_program *each = suite; name && each->name; each++)
        if (lull_names_match(name, each->name)) return each;
    return NULL;
}

char *suite_path(const suite_program *program) {
    /* In the build tree, and when installed. */
    static const char *const folders[] = {"libexec/lull", "../libexec/lull"};
    g_autofree char *beside_tool = g_path_get_dirname(tool_path());
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *filename = g_build_filename(folders[i], program->name, NULL);
        g_autofree char *path = g_canonicalize_filename(filename, beside_tool);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) return g_steal_pointer(&path);
    }
    return NULL;
}

bool is_stock(const char *collector) { return collector && lull_names_match(collector, STOCK); }
