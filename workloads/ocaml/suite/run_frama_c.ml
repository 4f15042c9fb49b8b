(* Frama-C, whose abstract interpreter Eva looks for faults in one of zlib's examples.
   Its kernel reads the command line as it starts, so this module is linked before it. *)

let job size : Suite.job =
  let file, precision =
    match (size : Suite.size) with Small -> ("gzappend.i", "0") | Large -> ("gun.i", "2")
  in
  {
    inputs = [ Suite.prepared file ];
    arguments =
      [ "-no-autoload-plugins"; "-load-module"; "eva,inout,scope,variadic" ]
      @ [ file; "-eva"; "-eva-precision"; precision ];
    results = [ Suite.standard_output ];
  }

let () = Suite.prepare job
