/* The report as a page: the embedded parts around blocks of JSON. The overview's block comes first,
 * so that it shows before the rest is read. The page parses another only when it shows it. */
#include "assets.h"
#include "detail.h"
#include "exhibits.h"
#include "page_exhibits.h"
#include "page_summary.h"
#include <stdlib.h>
#include <string.h>

/* For single pauses. A browser reads this much in well under a second. */
enum { DETAIL_BYTES = 20 << 20 };

/* Without any '<', no name can end the element or start another. */
static void print_block(const char *name, size_t index, json_t *value, FILE *out) {
    char *json = must_have(json_dumps(must_have(value), JSON_COMPACT | JSON_REAL_PRECISION(7)));
    const char *rest = json;
    fprintf(out, "<script type=\"application/json\" id=\"%s-%zu\">", name, index);
    for (const char *angle; (angle = strchr(rest, '<')); rest = angle + 1) {
        fwrite(rest, 1, (size_t)(angle - rest), out);
        fputs("\\u003c", out);
    }
    fprintf(out, "%s</script>\n", rest);
    free(json);
    json_decref(value);
}

static size_t bytes_at(const report *self, size_t detail) {
    size_t bytes = 0;
    for (size_t i = 0; i < self->group_count; i++) {
        const group *each = self->groups[i];
        bytes += pause_pool_bytes(&each->pauses, detail) + pause_pool_bytes(&each->stalls, detail);
        for (size_t run = 0; run < each->histories.count; run++)
            bytes += history_bytes(&each->histories.runs[run], detail);
    }
    return bytes;
}

/* One level for all, so that long runs give way and short ones stay whole. */
static size_t detail_that_fits(const report *self) {
    size_t detail = FULL_DETAIL;
    while (detail > LEAST_DETAIL && bytes_at(self, detail) > DETAIL_BYTES) detail = detail * 7 / 8;
    return detail;
}

static void print_details(const report *self, FILE *out) {
    size_t detail = detail_that_fits(self), histories = 0;
    for (size_t i = 0; i < self->group_count; i++) {
        group *each = self->groups[i];
        if (!each->runs) continue;
        print_block("pauses", i, pause_pool_json(&each->pauses, detail), out);
        print_block("stalls", i, pause_pool_json(&each->stalls, detail), out);
        for (size_t run = 0; run < each->histories.count; run++)
            print_block("history", histories++, history_json(&each->histories.runs[run], detail),
                        out);
    }
}

void print_page(const report *self, FILE *out) {
    json_t *exhibits = exhibits_of(self), *summary = page_summary_of(self);
    json_object_set_new(summary, "overview", exhibits_for_page(exhibits, NULL));
    json_object_set_new(summary, "legends", legends_of(self, exhibits));
    fputs((const char *)page_start, out);
    print_block("report", 0, summary, out);
    fputs((const char *)page_middle, out);
    for (size_t first = 0; first < self->group_count; first = experiment_end(self, first))
        print_block("exhibits", first, exhibits_for_page(exhibits, self->groups[first]->experiment),
                    out);
    print_details(self, out);
    fputs((const char *)page_end, out);
    json_decref(exhibits);
}
