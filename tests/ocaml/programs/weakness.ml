(* Weak arrays, ephemerons and finalisers against a model of who is alive. *)

type key = { id : int; check : string }

let make id = { id; check = string_of_int id }
let assert_whole key = assert (key.check = string_of_int key.id)
let alive : key option array = Array.make 400 None
let is_alive id = match alive.(id mod Array.length alive) with Some k -> k.id = id | None -> false

(* Beside each weak array, the id of what each of its slots was given, or -1. *)
let table size = (Weak.create size, Array.make size (-1))
let sizes = [| 3; 9; 300; 5000 |]
let tables = Array.init 24 (fun i -> table sizes.(i mod 4))
let ephemerons : ((key, key) Ephemeron.K1.t * int) option array = Array.make 200 None
let registered = ref 0 and finalised = ref 0
let any items = items.(Random.int (Array.length items))

let check_slot ~exactly (weak, ids) i =
  match Weak.get weak i with
  | Some key -> assert_whole key; assert (key.id = ids.(i) && (is_alive key.id || not exactly))
  | None -> assert (ids.(i) < 0 || not (is_alive ids.(i)))

let check_ephemeron ~exactly = function
  | None -> ()
  | Some (ephemeron, id) -> (
      match Ephemeron.K1.get_data ephemeron with
      | Some data -> assert_whole data; assert (data.id = id && (is_alive id || not exactly))
      | None -> assert (not (is_alive id || Ephemeron.K1.check_key ephemeron)))

let watch key =
  let id = key.id in
  registered := !registered + 2;
  Gc.finalise (fun key -> assert_whole key; assert (not (is_alive id)); incr finalised) key;
  Gc.finalise_last (fun () -> assert (not (is_alive id)); incr finalised) key

let use key =
  match Random.int 4 with
  | 0 ->
      let ephemeron = Ephemeron.K1.create () in
      Ephemeron.K1.set_key ephemeron key;
      (* The data may lead back to the key, which must not keep it. *)
      Ephemeron.K1.set_data ephemeron (if Random.bool () then key else make key.id);
      ephemerons.(Random.int (Array.length ephemerons)) <- Some (ephemeron, key.id)
  | _ ->
      let weak, ids = any tables in
      let i = Random.int (min 40 (Array.length ids)) in
      Weak.set weak i (Some key);
      ids.(i) <- key.id

let step id =
  match Random.int 8 with
  | 0 | 1 ->
      let key = make id in
      alive.(id mod Array.length alive) <- Some key;
      if Random.int 4 = 0 then watch key;
      use key
  | 2 -> Option.iter use (any alive)
  | 3 ->
      let from, from_ids = any tables and place = Random.int (Array.length tables) in
      if Random.int 4 = 0 then tables.(place) <- table (any sizes);
      let weak, ids = tables.(place) in
      let count = min 39 (min (Array.length from_ids) (Array.length ids - 1)) and at = Random.int 2 in
      Weak.blit from 0 weak at count;
      Array.blit from_ids 0 ids at count
  | 4 -> check_slot ~exactly:false (any tables) (Random.int 3)
  | 5 -> check_ephemeron ~exactly:false (any ephemerons)
  | _ -> ignore (Sys.opaque_identity (List.init 20 make))

let check_all () =
  Gc.full_major ();
  Gc.full_major ();
  Array.iter (fun table -> Array.iteri (fun i _ -> check_slot ~exactly:true table i) (snd table)) tables;
  Array.iter (check_ephemeron ~exactly:true) ephemerons

let () =
  Random.init (int_of_string Sys.argv.(1));
  for id = 1 to int_of_string Sys.argv.(2) do step id done;
  check_all ();
  Array.fill alive 0 (Array.length alive) None;
  check_all ();
  Printf.printf "%d of %d finalised\n" !finalised !registered
