(* Why3, which turns a verified library's proof obligations into a prover's input. *)

let job size : Suite.job =
  let file = match (size : Suite.size) with Small -> "compare.mlw" | Large -> "toom.mlw" in
  {
    inputs = [ Suite_paths.why3_examples ^ "/multiprecision" ];
    arguments =
      [ "prove"; "-C"; Filename.null; "-L"; "multiprecision"; "-D"; "z3_471" ]
      @ [ "multiprecision/" ^ file ];
    results = [ Suite.standard_output ];
  }

(* Each command is a plug-in, which runs as it is loaded. *)
let () =
  Suite.prepare job;
  let plugin command = Printf.sprintf "%s/commands/why3%s.cmxs" Why3.Config.libdir command in
  match Suite.arguments () with
  | command :: arguments when Sys.file_exists (plugin command) ->
      Suite.set_arguments arguments;
      Dynlink.allow_unsafe_modules true;
      Dynlink.loadfile (plugin command)
  | _ ->
      prerr_endline "why3: the first argument must be a command, such as prove";
      exit 2
