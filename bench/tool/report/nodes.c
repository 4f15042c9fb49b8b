#include "nodes.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

const node_metric node_metrics[NODE_METRICS] = {
    {"allocated_bytes", "allocated", true},
    {"copied_within_bytes", "copied within", true},
    {"copied_across_bytes", "copied across", true},
    {"steals_within", "steals within"},
    {"steals_across", "steals across"},
    {"spills", "spills"},
    {"spilled_bytes", "spilled", true},
    {"sampled_pages", "sampled pages"},
    {"misplaced_pages", "misplaced"},
};

static struct node_row *row_of(node_table *self, json_int_t number) {
    for (size_t i = 0; i < self->count; i++)
        if (self->rows[i].number == number) return &self->rows[i];
    self->rows = must_have(reallocarray(self->rows, self->count + 1, sizeof *self->rows));
    self->rows[self->count] = (struct node_row){number};
    return &self->rows[self->count++];
}

void node_table_add(node_table *self, const record *run) {
    const json_t *result = json_object_get(run->json.root, "result");
    const json_t *nodes = json_object_get(json_object_get(result, "numa"), "nodes");
    for (size_t i = 0; i < json_array_size(nodes) && i < LULL_MAX_NODES; i++) {
        const json_t *node = json_array_get(nodes, i);
        struct node_row *row = row_of(self, json_integer_value(json_object_get(node, "node")));
        for (size_t figure = 0; figure < NODE_METRICS; figure++) {
            const json_t *value = json_object_get(node, node_metrics[figure].name);
            bool sound = json_is_integer(value) && json_integer_value(value) >= 0;
            sample_add(&row->figures[figure], sound ? json_number_value(value) : NAN);
        }
    }
}

static void print_mean(const node_metric *which, double mean, FILE *out) {
    int width = (int)strlen(which->title) + 4;
    if (!isfinite(mean))
        fprintf(out, "%*s", width, "not counted");
    else if (which->is_size)
        fprintf(out, "%*s", width, lull_format_size((uint64_t)mean).text);
    else
        fprintf(out, "%*.0f", width, mean);
}

void node_table_print(const node_table *self, FILE *out) {
    fputs("  node", out);
    for (size_t i = 0; i < NODE_METRICS; i++) fprintf(out, "    %s", node_metrics[i].title);
    for (const struct node_row *row = self->rows; row < self->rows + self->count; row++) {
        fprintf(out, "\n  %-4lld", row->number);
        for (size_t i = 0; i < NODE_METRICS; i++)
            print_mean(&node_metrics[i], sample_mean(&row->figures[i]).value, out);
    }
    fputc('\n', out);
}
