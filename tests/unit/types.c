/* Registering types, and finding an instance's size and slots. */
#include "support/unit_kit.h"
#include <string.h>

#define OFFSETS(...) (const size_t[]){__VA_ARGS__}, LULL_COUNT_OF(((const size_t[]){__VA_ARGS__}))

static void bad_specs_are_refused_with_the_cause(void **state) {
    const struct {
        lull_type_spec spec;
        const char *cause;
    } mistakes[] = {
        {{NULL, 16}, "needs a name"},
        {{"tiny", 7}, "type tiny: a size of 7"},
        {{"no length", 8, .elements = LULL_BYTE_ARRAY}, "a size of 8"},
        {{"vast", LULL_MAX_FIXED_BYTES + 1}, "a size of 16777217"},
        {{"odd", 16, .elements = (lull_elements)3}, "unknown kind of elements"},
        {{"askew", 20, .elements = LULL_REF_ARRAY}, "not aligned"},
        {{"unlisted", 32, NULL, 1}, "no offsets"},
        {{"on the header", 32, OFFSETS(0)}, "offset 0"},
        {{"on the length", 32, OFFSETS(8), LULL_REF_ARRAY}, "offset 8"},
        {{"unaligned", 32, OFFSETS(8, 12)}, "offset 12"},
        {{"over the end", 28, OFFSETS(24)}, "offset 24"},
        {{"wrapping", 32, OFFSETS(SIZE_MAX - 7)}, "not an aligned slot"},
        {{"near twins", 32, OFFSETS(8, 16, 8)}, "offset 8 is listed twice"},
        {{"far twins", 1024, OFFSETS(800, 8, 800)}, "offset 800 is listed twice"},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(mistakes); i++) {
        lull_error error = {0};
        assert_null(lull_type_register(*state, &mistakes[i].spec, &error));
        assert_invalid(&error, mistakes[i].cause);
    }
}

static void instances_take_whole_words_and_at_least_two(void **state) {
    static const struct {
        lull_elements elements;
        size_t fixed, length, bytes;
    } shapes[] = {
        {LULL_NO_ARRAY, 8, 0, 16},    {LULL_NO_ARRAY, 17, 0, 24},   {LULL_BYTE_ARRAY, 16, 0, 16},
        {LULL_BYTE_ARRAY, 19, 0, 24}, {LULL_BYTE_ARRAY, 19, 5, 24}, {LULL_BYTE_ARRAY, 19, 6, 32},
        {LULL_REF_ARRAY, 24, 3, 48},
    };
    for (size_t i = 0; i < LULL_COUNT_OF(shapes); i++) {
        lull_type_spec spec = {"shape", shapes[i].fixed, .elements = shapes[i].elements};
        const lull_type *type = lull_type_register(*state, &spec, NULL);
        lull_array_header object = {{type->header}, shapes[i].length};
        assert_int_equal(lull_size_at(*state, &object), shapes[i].bytes);
    }
}

enum { MAX_FIXED_WORDS = 200, MAX_LENGTH = 20, MAX_WORDS = MAX_FIXED_WORDS + MAX_LENGTH + 1 };

static void count_visit(void *context, lull_slot *slot) {
    (void)context;
    slot->raw = (lull_ref)((uintptr_t)slot->raw + 1);
}

static void exactly_the_declared_slots_are_visited(void **state) {
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 3000; round++) {
        size_t words = random_between(&seed, 2, MAX_FIXED_WORDS), offsets[MAX_FIXED_WORDS] = {0};
        size_t length = random_between(&seed, 0, MAX_LENGTH),
               sparsity = random_between(&seed, 0, 30);
        lull_type_spec spec = {"random", words * 8, offsets, 0, (lull_elements)(round % 3)};
        if (spec.elements == LULL_BYTE_ARRAY) spec.size += random_between(&seed, 0, 7);
        lull_slot object[MAX_WORDS] = {0}, expected[MAX_WORDS] = {0};
        for (size_t word = spec.elements ? 2 : 1; word < words; word++) {
            if (random_between(&seed, 0, sparsity)) continue;
            size_t place = random_between(&seed, 0, spec.ref_count); /* Shuffles as it goes. */
            offsets[spec.ref_count++] = offsets[place];
            offsets[place] = word * 8;
            count_visit(NULL, &expected[word]);
        }
        for (size_t i = 0; spec.elements == LULL_REF_ARRAY && i < length; i++)
            count_visit(NULL, &expected[words + i]);
        if (spec.elements) {
            memcpy(&object[1], &length, sizeof length);
            expected[1] = object[1];
        }

        const lull_type *type = lull_type_register(*state, &spec, NULL);
        lull_visit_slots(type, object, count_visit, NULL);
        assert_memory_equal(object, expected, sizeof object);
        assert_int_equal(type->has_refs, spec.ref_count || spec.elements == LULL_REF_ARRAY);
    }
}

static void the_spec_is_copied(void **state) {
    char name[] = "wide";
    size_t offsets[] = {512};
    const lull_type *type =
        lull_type_register(*state, &(lull_type_spec){name, 520, offsets, 1}, NULL);
    name[0] = 's';
    offsets[0] = 8;
    assert_string_equal(type->name, "wide");
    assert_int_equal(type->far_refs[0], 64);
}

enum { REGISTRARS = 4, TYPES = 4000 };

typedef struct registry {
    lull_heap *heap;
    const lull_type *types[TYPES];
} registry;

static void register_share(void *context, unsigned racer) {
    registry *all = context;
    for (size_t i = racer; i < TYPES; i += REGISTRARS)
        all->types[i] = lull_type_register(all->heap, &(lull_type_spec){"raced", 16 + 8 * i}, NULL);
}

static void threads_may_register_at_once(void **state) {
    registry all = {*state};
    race(REGISTRARS, register_share, &all);
    for (size_t i = 0; i < TYPES; i++) {
        lull_array_header object = {{all.types[i]->header}};
        assert_ptr_equal(lull_type_at(all.heap, &object), all.types[i]);
        assert_int_equal(all.types[i]->min_bytes, 16 + 8 * i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(bad_specs_are_refused_with_the_cause, "heap=1m"),
        IDLE_HEAP_TEST(instances_take_whole_words_and_at_least_two, "heap=1m"),
        IDLE_HEAP_TEST(exactly_the_declared_slots_are_visited, "heap=1m"),
        IDLE_HEAP_TEST(the_spec_is_copied, "heap=1m"),
        IDLE_HEAP_TEST(threads_may_register_at_once, "heap=1m"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
