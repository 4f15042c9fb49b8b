(* Custom blocks, and the roots of C code. *)

type resource

external open_resource : int -> resource = "test_open_resource"
external open_resources : at_most:bool -> int = "test_open_resources"
external set_root : int -> int list -> unit = "test_set_root"
external get_root : int -> int list = "test_get_root"
external tabulate : int -> (int -> string) -> string array = "test_tabulate"
external repeat_unrooted : int -> string -> string array = "test_repeat_unrooted"
external box_uninitialised : string -> string ref = "test_box_uninitialised"
external on_c_thread : (unit -> unit) -> unit = "test_on_c_thread"

let steps = int_of_string Sys.argv.(2)

(* Some live long enough to grow old, and some are too long to be allocated inline. *)
let use_resources () =
  let held = Array.make 50 None in
  for _ = 1 to steps do
    let resource = open_resource (if Random.int 50 = 0 then 3000 else 8) in
    if Random.int 10 = 0 then held.(Random.int 50) <- Some resource
  done

let use_roots () =
  let lengths = Array.init 64 (fun root -> set_root root []; 0) in
  for _ = 1 to steps do
    let root = Random.int 64 in
    assert (get_root root = List.init lengths.(root) Fun.id);
    lengths.(root) <- Random.int 30;
    set_root root (List.init lengths.(root) Fun.id)
  done

let bend_rules () =
  for i = 1 to steps / 4 do
    let length = [| 1; 100; 300; 5000 |].(i mod 4) and text = string_of_int i in
    let array = repeat_unrooted length text in
    assert (!(box_uninitialised array.(length - 1)) == text)
  done

let () =
  Random.init (int_of_string Sys.argv.(1));
  use_resources ();
  Gc.full_major ();
  assert (open_resources ~at_most:false = 0 && open_resources ~at_most:true < 4000);
  use_roots ();
  List.iter (fun n -> assert (tabulate n string_of_int = Array.init n string_of_int)) [ 9; 300; 5000 ];
  bend_rules ();
  on_c_thread use_roots;
  print_endline "done"
