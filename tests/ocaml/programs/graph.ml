(* Random surgery on a graph of every kind of block. The digest must be stock's. *)

type node =
  | Leaf of int
  | Text of string
  | Floats of float array
  | Pair of { mutable left : node; mutable right : node }
  | Row of node array
  | Later of node Lazy.t
  | Call of (int -> node)
  | Boxed of int64

let roots = Array.make 600 (Leaf 0)
let pick () = roots.(Random.int (Array.length roots))

(* Short, longer than compiled code allocates, and longer than a block. *)
let length () =
  match Random.int 400 with 0 -> 4000 + Random.int 30000 | n when n < 10 -> 250 + n | n -> n mod 9

(* The second function is a pointer into the closure. *)
let mutual a b =
  let rec even n = if n = 0 then a else odd (n - 1) and odd n = if n = 0 then b else even (n - 1) in
  odd

let row () = match pick () with Row cells -> cells | other -> [| other |]
let span cells = let first = Random.int (Array.length cells + 1) in
  (first, Random.int (Array.length cells - first + 1))

let rec tree depth =
  if depth = 0 then Boxed (Random.int64 1000L)
  else if depth = 7 && Random.int 50 = 0 then Text (String.make (8 * length ()) 't')
  else Pair { left = tree (depth - 1); right = Call (mutual (tree (depth - 1)) (Leaf depth)) }

let fresh () =
  match Random.int 12 with
  | 0 -> Text (String.make (8 * length ()) (Char.chr (Random.int 256)))
  | 1 -> Floats (Array.append (Array.make (length ()) (Random.float 1.)) [| 2. |])
  | 2 -> Row (Array.make (length ()) (Pair { left = pick (); right = Leaf 1 }))
  | 3 -> let cells = row () in let first, count = span cells in Row (Array.sub cells first count)
  | 4 -> let parts = [ row (); [||]; row () ] in
      if List.exists (fun part -> Array.length part > 20000) parts then Leaf 2
      else Row (Array.concat parts)
  | 5 -> let held = pick () in Later (lazy (Pair { left = held; right = Leaf 3 }))
  | 6 -> let a = pick () in Call (mutual a (pick ()))
  | 7 -> Row (Obj.obj (Obj.dup (Obj.repr (row ()))))
  | 8 when Random.int 40 = 0 ->
      Marshal.from_string (Marshal.to_string (tree (Random.int 12)) [ Marshal.Closures ]) 0
  | _ -> let left = pick () in Pair { left; right = Leaf (Random.bits ()) }

let mutate () =
  match pick () with
  | Pair pair -> pair.right <- pair.left; pair.left <- fresh ()
  | Row cells when Array.length cells > 0 -> (
      let first, count = span cells in
      match Random.int 5 with
      | 0 -> Array.fill cells first count (fresh ())
      | 1 -> let from = row () in Array.blit from 0 cells first (min count (Array.length from))
      | 2 when count > 0 -> (Obj.truncate [@alert "-deprecated"]) (Obj.repr cells) count
      | _ -> let content = fresh () in cells.(first mod Array.length cells) <- content)
  | Later suspension -> ignore (Lazy.force suspension)
  | _ -> ()

let rec digest depth sum node =
  let mix part = Hashtbl.hash (sum, part) and into = digest (depth - 1) in
  if depth = 0 then sum
  else match node with
    | Leaf n -> mix n
    | Text text -> mix (Digest.string text)
    | Floats floats -> mix (Array.fold_left ( +. ) 0. floats)
    | Pair { left; right } -> into (into sum left) right
    | Row [||] -> mix 0
    | Row cells -> into (into (mix (Array.length cells)) cells.(0)) cells.(Array.length cells - 1)
    | Later suspension -> into sum (Lazy.force suspension)
    | Call call -> into (into sum (call 0)) (call 1)
    | Boxed n -> mix n

let () =
  Random.init (int_of_string Sys.argv.(1));
  let sum = ref 0 in
  for step = 1 to int_of_string Sys.argv.(2) do
    mutate ();
    let content = if Random.int 3 = 0 then Leaf step else fresh () in
    roots.(Random.int (Array.length roots)) <- content;
    if step mod 16 = 0 then sum := digest 6 !sum (pick ())
  done;
  Printf.printf "%d\n" (Array.fold_left (digest 7) !sum roots)
