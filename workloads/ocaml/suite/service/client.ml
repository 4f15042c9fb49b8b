(* Writes the store's requests, from a seed. *)

type t = { random : Random.State.t; orders : int }

let create ~seed ~orders = { random = Random.State.make [| seed |]; orders }
let below client bound = Random.State.int client.random bound
let one_of client choices = choices.(below client (Array.length choices))

(* An index's entries stay equally long at every size of the store. *)
let customer client = Printf.sprintf "customer-%d" (below client (1 + (client.orders / 8)))
let product client = Printf.sprintf "product-%d" (below client (1 + (client.orders / 4)))
let status client = one_of client [| "placed"; "paid"; "packed"; "shipped"; "returned" |]

let address client =
  let house = 1 + below client 200 in
  let street = one_of client [| "Mill Lane"; "Station Road"; "Harbour Street"; "The Green" |] in
  Printf.sprintf {|{"street":"%d %s","postcode":"%05d"}|} house street (below client 100_000)

let item client =
  let product = product client in
  let quantity = 1 + below client 5 in
  Printf.sprintf {|{"product":"%s","quantity":%d,"cents":%d}|} product quantity
    (below client 20_000)

let put client id =
  let customer = customer client in
  let status = status client in
  let address = address client in
  let items = List.init (1 + below client 5) (fun _ -> item client) in
  Printf.sprintf
    {|{"op":"put","id":%d,"order":{"customer":"%s","status":"%s","address":%s,"items":[%s]}}|} id
    customer status address (String.concat "," items)

let patch client id =
  let status = status client in
  Printf.sprintf {|{"op":"patch","id":%d,"changes":{"status":"%s","address":%s}}|} id status
    (address client)

let search index key = Printf.sprintf {|{"op":"%s","key":"%s"}|} index key

let next client =
  let id = below client client.orders in
  match below client 100 with
  | share when share < 50 -> Printf.sprintf {|{"op":"get","id":%d}|} id
  | share when share < 75 -> put client id
  | share when share < 90 -> patch client id
  | share when share < 95 -> search "customer" (customer client)
  | _ -> search "product" (product client)
