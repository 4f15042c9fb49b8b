(* Runs requests on a fixed schedule. Latency counts from when a request was due, so that a pause
   shows in every request that it delays. *)

open Bigarray

external now : unit -> (int[@untagged]) = "no_bytecode" "service_monotonic_ns" [@@noalloc]

(** For each request, when it was due and its latency, in nanoseconds and outside the heap. *)
type log = (int64, int64_elt, c_layout) Array2.t

(* A sleep may end this much too late, so the rest of a wait is spent spinning. *)
let oversleep_ns = 1_000_000

let wait_until due =
  let nap = due - now () - oversleep_ns in
  if nap > 0 then Unix.sleepf (float nap /. 1e9);
  while now () < due do
    ()
  done

(** With a rate of 0, each request is due as soon as the last is answered. *)
let run ~requests ~rate (serve_one : unit -> unit) : log =
  let log = Array2.create int64 c_layout requests 2 in
  (* Touched now, so that no request waits for one of its pages. *)
  Array2.fill log 0L;
  let start = now () in
  for request = 0 to requests - 1 do
    let due = if rate = 0 then now () else start + truncate (float request *. 1e9 /. float rate) in
    wait_until due;
    serve_one ();
    log.{request, 1} <- Int64.of_int (now () - due);
    log.{request, 0} <- Int64.of_int due
  done;
  log

let write (log : log) channel =
  let record = Bytes.create 16 in
  for request = 0 to Array2.dim1 log - 1 do
    Bytes.set_int64_le record 0 log.{request, 0};
    Bytes.set_int64_le record 8 log.{request, 1};
    output_bytes channel record
  done;
  close_out channel
