"""`lull check` finds faults that are planted in copies of the collectors, and replays them."""

import shlex
import tempfile
import unittest
from typing import NamedTuple

from command import lull
from modules import altered

LOST = ("lost or changed|reachability|marking|cards|remembered set|stale record|crash"
        "|not cleared together")
FLUSH = "    (void)reason;\n"
START = "gc->started_at = allocated(heap);"
FINISH = "lull_free_lists_collect(&gc->space, &gc->compactor, pause, false);"
FORWARD = "lull_copy_and_forward(object, copy, bytes);"
LISTS = "gc->marker.lists_references = true;"
SLICE = "size_t before = gc->marker.marked_bytes;"


class Fault(NamedTuple):
    name: str
    collector: str
    old: str
    new: str
    reported: str = LOST
    kit_header: str = ""
    seed: int = 1  # Of the first round. A rare fault starts near one that finds it.


FAULTS = (
    Fault("no pre-barrier", "g1", "marking ? LULL_BARRIER_SNAPSHOT : 0", "0"),
    Fault("no pre-barrier in a store hook", "concurrent", "if (!initialising)", "if (false)"),
    Fault("no card mark", "cms", "YOUNG | (marking ? LULL_BLOCK_OLD : 0)", "YOUNG"),
    Fault("no old-to-young barrier", "generational", "heap, 0, LULL_BLOCK_YOUNG", "heap, 0, 0"),
    Fault("no barrier in array copy", "concurrent", "i < count; i++) deletion_log",
          "i < 0; i++) deletion_log"),
    Fault("no barrier in compare-and-swap", "concurrent", "deletion_log(thread, *expected);", ""),
    Fault("no remembering in an initialising store", "concurrent",
          "    lull_store_and_watch(", "    if (initialising) slot->raw = value; else\n"
          "    lull_store_and_watch("),
    Fault("handles left out", "baker", "{0, LULL_ROOT_TABLES}", "{0, LULL_HANDLES}"),
    Fault("stacks left out", "baker", "root->raw = forward(heap, root->raw);", ";"),
    Fault("a buffer not flushed at remark", "concurrent", FLUSH,
          "    if (reason == LULL_FLUSH_FOR_PAUSE) return;\n"),
    Fault("a buffer not flushed at thread exit", "concurrent", FLUSH,
          "    if (reason == LULL_FLUSH_FOR_DETACH) return;\n"),
    Fault("allocated white during marking", "concurrent", "heap->allocate_marked = marking;", ""),
    Fault("promoted objects not scanned", "cms", "gc->marking ? LULL_BLOCK_OLD : 0", "0"),
    Fault("a sweep racing an allocation", "concurrent",
          "lull_evacuator_retire_spans(&gc->young.evacuator);", "", LOST + "|not cleared"),
    Fault("a remembered set that is stale", "g1", "lull_entry_is_stale(blocks, packet->items[i])",
          "false", kit_header="detail/copy_loop.h"),
    Fault("a remembered set that is not kept up", "g1", "if (slot) lull_remember(",
          "if (false) lull_remember("),
    Fault("remembered slots kept over a compaction", "generational",
          "lull_barriers_clear(&gc->barriers);", ""),
    Fault("a moved pinned object", "baker", " || blocks->table[index].pins", "",
          "moved while pinned|a pinned address"),
    Fault("a changed hash", "baker", FORWARD,
          FORWARD + "lull_set_header(copy, (uint32_t)lull_header_of(copy));", "changed hash"),
    Fault("a skipped load barrier", "baker", "{ return heal(thread->heap, slot); }",
          "{ return lull_slot_read(slot); }"),
    Fault("a healing that races a store", "baker", "LULL_CAS(slot->raw, seen, copy);",
          "LULL_SET(slot->raw, copy);", LOST + "|compare-and-swap"),
    Fault("frees less than it declares", "generational",
          "filling || collection == LULL_COLLECT_CONCURRENT", "filling", "not reclaimed"),
    Fault("a compare-and-swap that is not atomic", "concurrent",
          "    if (!lull_swap_and_watch(", "    if (holder && slot->raw == *expected) {\n"
          "lull_interleave(\"swap\"); *expected = slot->raw; }\n    if (!lull_swap_and_watch(",
          "compare-and-swap|queued"),
    Fault("no large object admitted", "baker", "    (void)bytes;\n",
          "    if (lull_is_large(&heap->blocks, bytes)) return false;\n", "a call failed"),
    Fault("blocks freed while they are being zeroed", "starter", "LULL_ADD(gc->sweeps, 1);",
          "for (uint32_t i = 0; i < heap->blocks.count; i++)"
          "if (lull_kind_of(&heap->blocks, i) == LULL_BLOCK_RESERVED)"
          "lull_blocks_free(&heap->blocks, i);", LOST + "|not zeroed"),
    Fault("a nursery that outlasts the snapshot", "onthefly", "lull_nursery_dissolve(thread);", "",
          LOST + "|not cleared"),
    Fault("a nursery left behind at thread exit", "onthefly", ".flush = lull_nursery_flush,", "",
          LOST + "|not reclaimed"),
    Fault("a nursery not tenured as a thread attaches", "onthefly", LISTS,
          LISTS + "heap->up.mutator_attached = NULL;"),
    Fault("no barrier on a nursery's objects", "onthefly", "LULL_COLLECTOR = {",
          "static lull_span blind(lull_thread *thread, size_t least, size_t most) {"
          "static const uintptr_t top = UINTPTR_MAX; thread->mutator.watch_floor = &top;"
          "return lull_nursery_refill(thread, least, most); }\n"
          "#define lull_nursery_refill blind\nLULL_COLLECTOR = {"),
    Fault("no barrier while defragmenting", "onthefly", "    thread->mutator.barriers = SNOOPING;",
          "thread->mutator.barriers = SNOOPING; thread->mutator.watched_kinds = 0;"),
    Fault("a marking that remembers nothing", "onthefly", "((lull_marker *)marker)->step(",
          "lull_marker_step("),
    Fault("a sweep of the blocks to be emptied", "onthefly",
          "!lull_defragmenter_set_aside(&gc->defragmenter)", "false"),
    Fault("dead objects' slots left in the log", "onthefly",
          "!lull_defragmenter_sift_log(&gc->defragmenter)", "false"),
    Fault("roots hidden from a defragmenting step", "onthefly", "static bool start(",
          "static void hide(lull_thread *thread, void *context) {"
          "thread->mutator.root_watermark = thread->mutator.root_top;"
          "LULL_EACH_ROOT (root, thread) *lull_root_card(&thread->mutator, root) = 0; }"
          "static void yield(lull_thread *leader, const char *point, void *context) {"
          "if (*point == 'd') lull_handshake(leader, hide, context); }\n"
          "#define lull_packs_init(heap) (heap->up.yield = yield, lull_packs_init(heap))\n"
          "static bool start("),
    Fault("healing with a plain store", "shenandoah", "LULL_CAS(slot->raw, seen, moved);",
          "LULL_SET(slot->raw, moved);"),
    Fault("a write to the old copy", "shenandoah", "return heal(slot, seen, moved);",
          "return heal(slot, seen, moved), seen;"),
    Fault("two winners of a copy", "shenandoah", 'lull_interleave("forward");',
          'lull_interleave("forward"); header = lull_header_of(object);', LOST + "|not queued",
          kit_header="forwarding.h"),
    Fault("no handshake before updating", "shenandoah", "!lull_cycle_handshake(cycle)", "false"),
    Fault("a compare-and-swap that fails on a stale address", "shenandoah",
          "    lull_shenandoah_load(thread, slot);", "", LOST + "|swap"),
    Fault("no barrier under sticky marks", "immix", "if (gc->is_sticky) lull_set",
          "if (0) lull_set"),
    Fault("roots left out of an evacuation", "immix",
          "lull_update_thread_roots(heap, evacuate);", ""),
    Fault("healing a colour with a plain store", "zgc", "LULL_CAS(slot->raw, stale, good)",
          "(LULL_SET(slot->raw, good), true)"),
    Fault("two winners of an entry", "zgc",
          "if (!LULL_CAS(*entry, winner, self.to)) return winner;",
          "LULL_SET(*entry, winner = self.to);"),
    Fault("a block freed under a copier", "zgc", "if (!hold(table)) return LULL_ACQUIRE(*entry);",
          "if (!hold(table)) return object;"),
    Fault("a promoted copy that is not remembered", "zgc",
          "lull_visit_slots(layout, object, remember_if_young, &self);",
          "(void)remember_if_young;", LOST + "|not cleared"),
    Fault("stacks that are not healed", "zgc", "self->gc->relocating, root->raw, NULL);",
          "&self->gc->old, root->raw, NULL);"),
    Fault("young objects left out of an old marking", "zgc", "gc->begins_old && is_young",
          "0 && is_young"),
    Fault("a batch that does not count the stacks", "lxr",
          "count_root(&self, (lull_slot *)root);", ";"),
    Fault("decrements that follow an evacuated object", "lxr",
          "!(lull_kind_at(&gc->heap->blocks, reference) & LULL_BLOCK_TRACKED);", "1;", seed=200),
    Fault("a queued reference that is not counted", "lxr",
          ".before_queueing = lull_lxr_before_queueing,", ""),
    Fault("a crash", "starter", "LULL_ADD(gc->sweeps, 1);",
          "if (gc->sweeps++ == 3) __builtin_trap();", "crash: "),
    Fault("a deadlock", "baker", "    value = copy_locked(gc, heap, value);\n",
          "    value = copy_locked(gc, heap, value);\n    if (gc->live_bytes > 9999) return value;",
          "hang: every thread"),
    Fault("an endless loop", "starter", "LULL_ADD(gc->sweeps, 1);", "for (;;) {}", "hang: no"),
    Fault("a weak load that does not keep its referent", "concurrent",
          "deletion_log(thread, referent);", ""),
    Fault("a loader not touched on promotion", "cms",
          "lull_touch_loader(copier->evacuator->heap, lull_loader_in(layout));", ";",
          kit_header="detail/copy_loop.h"),
    Fault("a loader touched in only one marking", "incremental", START,
          "heap->references->marking = 0;" + START),
    Fault("an ephemeron's key that wakes nothing", "incremental", SLICE,
          "heap->references->has_ephemerons = false;" + SLICE),
    Fault("clearing before the marking has ended", "incremental", SLICE,
          "if (gc->marker.marked_bytes > gc->expected_live / 2 &&"
          "    heap->references->stage == LULL_REFERENCES_DISCOVERING)"
          "heap->references->stage++;" + SLICE),
    Fault("finalizing before revived references are cleared", "incremental", FINISH,
          "lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);"
          "while (lull_marker_finishing_step(&gc->marker, 0, true))"
          "if (heap->references->stage == LULL_REFERENCES_CLEARING_REVIVED)"
          "heap->references->stage++;"
          "lull_bitmap_clear(heap->marks, heap->blocks.base, heap->blocks.capacity);" + FINISH,
          "out of order"),
    Fault("a compaction that drops the marks before the clearing is settled", "concurrent",
          "lull_cycle_abort(&gc->cycle);", "lull_bitmap_clear(pause->heap->marks,"
          "pause->heap->blocks.base, pause->heap->blocks.capacity); lull_cycle_abort(&gc->cycle);",
          LOST + "|cleared before the finalizer ran|not cleared"),
    Fault("a cycle that clears less than it declares", "baker", "    gc->flip_at = heap->",
          "    gc->marker.lists_references = true;\n    gc->flip_at = heap->", "not cleared"),
    Fault("dead loaders forgotten", "incremental", FINISH,
          FINISH + "heap->references->dead_loaders = NULL;", "not unloaded"),
    Fault("due finalizers forgotten", "incremental", START,
          "lull_own_global(heap, LULL_FINALIZER_QUEUE)->raw = NULL;" + START,
          "not finalized|not cleared"),
)


class PlantedFaults(unittest.TestCase):
    def test_each_is_found_and_replayed(self) -> None:
        for fault in FAULTS:
            with self.subTest(fault.name), tempfile.TemporaryDirectory(" $(x)'") as scratch:
                module = altered(scratch, fault.collector, fault.old, fault.new, fault.kit_header)
                found = lull("check", module, f"--seed={fault.seed}", "--mode=scheduled",
                             "--rounds=200")
                self.assertEqual(found.returncode, 4, found.stdout)
                self.assertRegex(found.stdout.splitlines()[2], fault.reported)
                self.assertIn("The last operations", found.stdout)
                if fault.name == "a crash":
                    self.assertRegex(found.stderr, r"Backtrace.*\n.*\.so\(")
                if fault.name != "an endless loop":
                    replayed = lull(*shlex.split(found.stdout.splitlines()[-1])[1:])
                    self.assertEqual(replayed.stdout, found.stdout)
