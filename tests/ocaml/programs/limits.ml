(* What a program sees at the edges. The argument names a case. *)

let resident_bytes () =
  let statm = Scanf.Scanning.open_in "/proc/self/statm" in
  Fun.protect ~finally:(fun () -> Scanf.Scanning.close_in statm) (fun () ->
      Scanf.bscanf statm "%_d %d" (fun pages -> pages * 4096))

let rec exhaust make held = exhaust make (make () :: held)

let out_of_memory () =
  let image = Marshal.to_string (List.init 50_000 Fun.id) [] in
  let survive make = try exhaust make [] with Out_of_memory -> print_endline "recovered" in
  survive (fun () -> ref 0);
  survive (fun () -> Array.make 1000 0);
  survive (fun () -> Bytes.create 100_000);
  survive (fun () -> (Marshal.from_string image 0 : int list));
  survive (fun () -> Array.make Sys.max_array_length 0)

(* Collections fall at other depths in each round. *)
let stack_overflow () =
  let rec descend depth =
    let pair = Sys.opaque_identity (depth, depth) in
    pair :: descend (depth + 1)
  in
  for round = 1 to 6 do
    ignore (Sys.opaque_identity (Array.make (40 * round) 0));
    try ignore (descend 0) with Stack_overflow -> print_string "caught "
  done

let figures () =
  let before = Gc.minor_words () in
  for i = 1 to 1_000_000 do ignore (Sys.opaque_identity (i, i)) done;
  assert (Gc.minor_words () -. before = 3e6);
  let empty = Gc.stat () in
  let held = Array.init 100_000 (fun i -> ref i) in
  Gc.full_major ();
  let full = Gc.stat () in
  assert (abs (full.live_words - empty.live_words - 300_000) < 100);
  assert (abs (full.live_blocks - empty.live_blocks - 100_000) < 100);
  assert (full.heap_words = full.live_words + full.free_words + full.fragments);
  assert (full.top_heap_words >= full.heap_words && full.major_words -. empty.major_words > 1e5);
  assert (full.major_collections > empty.major_collections && full.forced_major_collections = 1);
  Gc.set { (Gc.get ()) with space_overhead = 200 };
  Printf.printf "%d %d\n" (Gc.get ()).space_overhead (Array.length (Sys.opaque_identity held))

(* Markings must clear a key that is only ever copied, and finalisers keep the order of deaths. *)
let deaths () =
  let weak = Weak.create 2 in
  let held = ref [ Sys.opaque_identity (ref 1) ] in
  Weak.set weak 0 (Some (List.hd !held));
  Gc.full_major ();
  held := [];
  let cycles () = (Gc.quick_stat ()).major_collections in
  let first = cycles () and table = ref weak in
  while Weak.get_copy !table 0 <> None do
    let next = Weak.create 2 in
    Weak.blit !table 0 next 0 2;
    table := next;
    ignore (Gc.major_slice 1000);
    assert (cycles () < first + 4)
  done;
  let announce name () = print_string name in
  let last = ref (Some (ref 0)) in
  Gc.finalise_last (announce "third") (Option.get !last);
  Gc.finalise_last (announce "second ") (Sys.opaque_identity (ref 0));
  Gc.finalise_last (fun () -> print_string "first "; last := None; Gc.full_major ())
    (Sys.opaque_identity (ref 0));
  Gc.full_major ()

(* Afterwards nothing is promoted, and nothing asks for a collection. *)
let giving_back () =
  let held = ref (List.init 4_000_000 Fun.id) in
  let peak = resident_bytes () in
  held := Sys.opaque_identity [];
  let rounds = ref 0 in
  while resident_bytes () > peak / 3 do
    for i = 1 to 2_000_000 do ignore (Sys.opaque_identity (Array.make 100 i)) done;
    incr rounds;
    assert (!rounds < 30)
  done;
  print_endline "given back"

let () =
  match Sys.argv.(1) with
  | "out-of-memory" -> out_of_memory ()
  | "stack-overflow" -> stack_overflow ()
  | "figures" -> figures ()
  | "giving-back" -> giving_back ()
  | "deaths" -> deaths ()
  | "memprof" -> Gc.Memprof.(start ~sampling_rate:0.1 null_tracker)
  | plug_in -> Dynlink.loadfile_private plug_in; Dynlink.loadfile_private plug_in
