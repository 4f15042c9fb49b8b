(* A store of orders, kept as JSON trees and indexed by customer and by product.
   Requests and responses are JSON text. *)

module Json = Yojson.Basic
module Ids = Set.Make (Int)

type index = (string, Ids.t) Hashtbl.t
type t = { orders : (int, Json.t) Hashtbl.t; by_customer : index; by_product : index }

(* The tables have their final size, so that no request pays for growing one. *)
let create size =
  let table () = Hashtbl.create size in
  { orders = table (); by_customer = table (); by_product = table () }

let field = Json.Util.member
let text name json = Json.Util.to_string (field name json)
let number name json = Json.Util.to_int (field name json)
let items order = Json.Util.to_list (field "items" order)
let lookup index key = Option.value (Hashtbl.find_opt index key) ~default:Ids.empty

let reindex store change order =
  let update index key =
    let ids = change (lookup index key) in
    if Ids.is_empty ids then Hashtbl.remove index key else Hashtbl.replace index key ids
  in
  update store.by_customer (text "customer" order);
  List.iter (fun item -> update store.by_product (text "product" item)) (items order)

let total order =
  let add sum item = sum + (number "quantity" item * number "cents" item) in
  List.fold_left add 0 (items order)

let put store id order =
  Option.iter (reindex store (Ids.remove id)) (Hashtbl.find_opt store.orders id);
  Hashtbl.replace store.orders id order;
  reindex store (Ids.add id) order;
  `Assoc [ ("id", `Int id); ("total", `Int (total order)) ]

(* Whatever the changes do not name is shared with the old tree. *)
let rec merge (old : Json.t) (changes : Json.t) : Json.t =
  match (old, changes) with
  | `Assoc fields, `Assoc changed ->
      let merged (name, value) =
        (name, Option.fold (List.assoc_opt name changed) ~none:value ~some:(merge value))
      in
      `Assoc (List.map merged fields)
  | _ -> changes

let search store index key =
  let summary id =
    let order = Hashtbl.find store.orders id in
    `Assoc [ ("id", `Int id); ("status", field "status" order); ("total", `Int (total order)) ]
  in
  `List (List.map summary (Ids.elements (lookup index key)))

let serve store request_text =
  let request = Json.from_string request_text in
  let id () = number "id" request in
  let stored () = Hashtbl.find store.orders (id ()) in
  Json.to_string
    (match text "op" request with
    | "get" -> stored ()
    | "put" -> put store (id ()) (field "order" request)
    | "patch" -> put store (id ()) (merge (stored ()) (field "changes" request))
    | "customer" -> search store store.by_customer (text "key" request)
    | "product" -> search store store.by_product (text "key" request)
    | unknown -> invalid_arg ("no such operation: " ^ unknown))
