(* OCaml's native compiler, which compiles modules of its own to assembly. *)

let job size : Suite.job =
  (* Users come first where they can, so that they see only installed interfaces. *)
  let units =
    match (size : Suite.size) with
    | Small -> [ "ctype" ]
    | Large -> [ "typemod"; "typecore"; "matching"; "ctype"; "menhirLib"; "parser" ]
  in
  let sources = List.concat_map (fun unit -> [ unit ^ ".mli"; unit ^ ".ml" ]) units in
  (* The assembly is the result, so no assembler needs to run. *)
  X86_proc.register_internal_assembler (fun _ _ -> ());
  {
    inputs = List.map Suite.prepared sources;
    arguments = [ "-c"; "-S"; "-w"; "-a"; "-I"; "+compiler-libs" ] @ sources;
    results = List.map (fun unit -> unit ^ ".s") units;
  }

let () =
  Suite.prepare job;
  exit (Optmaindriver.main Sys.argv Format.err_formatter)
