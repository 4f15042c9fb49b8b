/* Modules that come and go. Each is a loader with a few types of random shapes, an interned name
 * and a chain of instances. Half of them are held by their loader, and half only by an instance. */
#include "common.h"
#include <inttypes.h>

enum { NAME, CHAIN, STATICS };
enum { MOST_TYPES = 4, MOST_WORDS = 12, NAME_BYTES = 32 };

/* The last word is a slot that holds the next instance. */
typedef struct instance {
    lull_header header;
    uint64_t module, words;
    lull_slot rest[];
} instance;

typedef struct loaders {
    lull_instance run;
    lull_root *modules;
} loaders;

static lull_ref intern_name(lull_instance *run, uint64_t module, char name[NAME_BYTES]) {
    int length = snprintf(name, NAME_BYTES, "module-%" PRIx64, module);
    return or_give_up(run, lull_intern(run->m, name, (size_t)length));
}

static lull_ref get_static(lull_instance *run, lull_ref loader, size_t which) {
    return lull_load(run->m, &lull_loader_statics(loader)[which]);
}

static void set_static(lull_instance *run, const lull_root *held, size_t which, lull_ref value) {
    lull_ref loader = lull_root_get(held);
    lull_store(run->m, loader, &lull_loader_statics(loader)[which], value);
}

static void add_type(lull_instance *run, const lull_root *held, uint64_t module, const char *name) {
    size_t words = 1 + below(run, MOST_WORDS), size = sizeof(instance) + words * sizeof(lull_slot);
    lull_type_spec spec = {name, size, (const size_t[]){size - sizeof(lull_slot)}, 1};
    const lull_type *type = lull_loader_define(run->m, lull_root_get(held), &spec);
    instance *fresh = new_object(run, or_give_up(run, (void *)type));
    fresh->module = module;
    fresh->words = words;
    lull_init(run->m, fresh, &fresh->rest[words - 1], get_static(run, lull_root_get(held), CHAIN));
    set_static(run, held, CHAIN, fresh);
}

static bool is_held_by_loader(size_t index) { return index % 2; }

static void load(loaders *self, size_t index) {
    lull_instance *run = &self->run;
    uint64_t module = next_random(run);
    char name[NAME_BYTES];
    lull_root *held = hold(run, or_give_up(run, lull_loader_new(run->m, STATICS, NULL, NULL)));
    set_static(run, held, NAME, intern_name(run, module, name));
    for (size_t left = 1 + below(run, MOST_TYPES); left; left--) add_type(run, held, module, name);
    lull_ref loader = let_go(run, held);
    table_set(run, self->modules, index,
              is_held_by_loader(index) ? loader : get_static(run, loader, CHAIN));
}

static lull_ref loader_at(loaders *self, size_t index) {
    lull_mutator *m = self->run.m;
    lull_ref held = table_get(&self->run, self->modules, index);
    lull_ref loader = is_held_by_loader(index) ? held : lull_loader_of(m, lull_type_of(m, held));
    require(&self->run, loader, "a live instance lost its loader");
    return loader;
}

static void use(loaders *self, size_t index) {
    lull_instance *run = &self->run;
    char name[NAME_BYTES];
    uint64_t module = ((instance *)get_static(run, loader_at(self, index), CHAIN))->module;
    lull_ref string = intern_name(run, module, name), loader = loader_at(self, index);
    require(run, string == get_static(run, loader, NAME), "a live string was interned twice");
    for (instance *each = get_static(run, loader, CHAIN); each;
         each = lull_load(run->m, &each->rest[each->words - 1])) {
        const lull_type *type = lull_type_of(run->m, each);
        require(run,
                each->module == module && type->name && strcmp(type->name, name) == 0 &&
                    lull_loader_of(run->m, type) == loader,
                "a live instance lost its type");
        fold(run, module + each->words);
    }
}

static void set_up(lull_instance *run) {
    loaders *self = (loaders *)run;
    self->modules = hold(run, new_array(run, define_table(run), run->size));
    for (size_t index = 0; index < run->size; index++) load(self, index);
}

static void step(lull_instance *run, uint64_t number) {
    (void)number;
    size_t index = below(run, run->size);
    use((loaders *)run, index);
    load((loaders *)run, index);
}

static void finish(lull_instance *run) {
    for (size_t index = 0; index < run->size; index++, lull_poll(run->m))
        use((loaders *)run, index);
}

static uint64_t peak_live_bytes(uint64_t size, const void *settings) {
    (void)settings;
    enum { MODULE_BYTES = 512 };
    return size * MODULE_BYTES;
}

LULL_WORKLOAD(loaders,
              .summary = "Replaces one of SIZE loaders, with its types, statics and interned name",
              .min_size = 1, .max_size = 100000, .default_size = 2000, .default_warmup = 50000,
              .default_ops = 300000, .peak_live_bytes = peak_live_bytes,
              .instance_bytes = sizeof(loaders), .set_up = set_up, .step = step, .finish = finish);
