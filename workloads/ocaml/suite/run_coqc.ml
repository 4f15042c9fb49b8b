(* Coq's compiler, which checks a file of its standard library. *)

let job size : Suite.job =
  let unit = match (size : Suite.size) with Small -> "Rlimit" | Large -> "RiemannInt" in
  {
    inputs = [ Printf.sprintf "%s/theories/Reals/%s.v" Coq_config.coqlib unit ];
    arguments = [ "-q"; "-noglob"; "-w"; "-all"; unit ^ ".v" ];
    results = [ unit ^ ".vo" ];
  }

let () =
  Suite.prepare job;
  Coqc.main ()
