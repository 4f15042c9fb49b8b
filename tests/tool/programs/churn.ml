(* Allocates, keeps a part, and ends as its argument says. It prints its own counts on stderr. *)

let () =
  let kept = Array.make 20_000 [] in
  for step = 0 to 1_000_000 do
    kept.(step mod 20_000) <- List.init 4 (fun i -> i + step)
  done;
  Printf.printf "%d\n%!" (List.length kept.(0));
  if Sys.argv.(1) = "compact" then Gc.compact ();
  let stat = Gc.quick_stat () in
  Printf.eprintf "%d %d\n%!" stat.minor_collections (Gc.get ()).minor_heap_size;
  if Sys.argv.(1) = "_exit" then Unix._exit 0
