(* Threads that block and yield, signals, and forks, all over data that keeps being replaced. *)

module Table = Map.Make (Int)

let steps = int_of_string Sys.argv.(2)

let churn random table =
  let key = Random.State.int random 3000 in
  Table.add key (List.init 10 (fun i -> key + i)) table

let assert_whole = Table.iter (fun key list -> assert (list = List.init 10 (fun i -> key + i)))

let rec fork_and_go_on depth random table =
  match Unix.fork () with
  | 0 ->
      let table = ref table in
      for _ = 1 to steps / 4 do table := churn random !table done;
      if depth > 0 then fork_and_go_on (depth - 1) random !table;
      assert_whole !table;
      Unix._exit 0
  | child ->
      let rec await () = try Unix.waitpid [] child with Unix.Unix_error (EINTR, _, _) -> await () in
      assert (snd (await ()) = WEXITED 0)

let work number =
  let random = Random.State.make [| int_of_string Sys.argv.(1); number |] in
  let table = ref Table.empty in
  for step = 1 to steps do
    table := churn random !table;
    match Random.State.int random 400 with
    | 0 -> Thread.delay 0.0003
    | 1 -> Thread.yield ()
    | 2 -> Unix.kill (Unix.getpid ()) Sys.sigusr1
    | _ -> if number = 0 && step mod (steps / 3) = 0 then fork_and_go_on 1 random !table
  done;
  assert_whole !table;
  Table.cardinal !table

let () =
  let signals = ref [] and sizes = Array.make 4 0 in
  Sys.set_signal Sys.sigusr1 (Signal_handle (fun signal -> signals := signal :: !signals));
  List.init 4 (Thread.create (fun i -> sizes.(i) <- work i)) |> List.iter Thread.join;
  assert (!signals <> [] && List.for_all (( = ) Sys.sigusr1) !signals);
  Array.iter (Printf.printf "%d\n") sizes;
  (* The process must end with its last thread, though lull has threads of its own. *)
  flush stdout;
  Thread.exit ()
