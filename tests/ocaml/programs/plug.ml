(* For Dynlink. It collects between the writes to its fields. *)

let first = List.init 1000 string_of_int
let () = Gc.minor (); Gc.minor ()
let second = List.rev first
let () = Gc.minor (); Gc.compact ()
let third = List.map int_of_string second

let () = at_exit (fun () ->
    Gc.compact ();
    Printf.printf "%s %d\n" (List.nth first 7 ^ List.nth second 7) (List.fold_left ( + ) 0 third))
