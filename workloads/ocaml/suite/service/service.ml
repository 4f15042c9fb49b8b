(* An open-loop service with a large resident state: fills the store, and then times requests. *)

let size = ref 100_000
let ops = ref 36_000
let rate = ref 12_000
let seed = ref 1
let warmup = ref 20_000

let option name ?(least = 0) ?(most = max_int) setting meaning =
  let set value =
    if value < least || value > most then
      raise (Arg.Bad (Printf.sprintf "%s must be from %d to %d" name least most));
    setting := value
  in
  (name, Arg.Int set, Printf.sprintf "N %s (default %d)" meaning !setting)

let options =
  Arg.align
    [
      option "--size" size "Orders in the store" ~least:1 ~most:1_000_000_000;
      option "--ops" ops "Timed requests";
      option "--rate" rate "Requests a second, or 0 for no waiting";
      option "--seed" seed "Chooses the orders and the requests";
      option "--warmup" warmup "Untimed requests";
    ]

let () =
  Arg.parse options
    (fun argument -> raise (Arg.Bad ("unexpected argument " ^ argument)))
    "Usage: service [--OPTION=N]...";
  let log_file = Option.map open_out_bin (Sys.getenv_opt "LULL_REQUESTS") in
  let store = Store.create !size and client = Client.create ~seed:!seed ~orders:!size in
  let checksum = ref 0 in
  let send request =
    checksum := (!checksum * 1_000_003) + Hashtbl.hash (Store.serve store request)
  in
  let send_next () = send (Client.next client) in
  for id = 0 to !size - 1 do
    send (Client.put client id)
  done;
  for _ = 1 to !warmup do
    send_next ()
  done;
  let log = Open_loop.run ~requests:!ops ~rate:!rate send_next in
  Option.iter (Open_loop.write log) log_file;
  Printf.printf "checksum %016x\n" !checksum
