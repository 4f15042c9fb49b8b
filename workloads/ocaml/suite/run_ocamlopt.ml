(* OCaml's native compiler, which compiles modules of its own to assembly. *)

let job size : Suite.job =
  let units =
    match (size : Suite.size) with
    | Small -> [ "ctype" ]
    | Large -> [ "parser"; "ctype"; "typecore"; "typemod"; "matching" ]
  in
  let files extension = List.map (fun unit -> unit ^ extension) units in
  (* The assembly is the result, so no assembler needs to run. *)
  X86_proc.register_internal_assembler (fun _ _ -> ());
  {
    inputs = List.map Suite.prepared (files ".ml" @ files ".mli");
    arguments = [ "-c"; "-S"; "-w"; "-a"; "-I"; "+compiler-libs" ] @ files ".ml";
    results = files ".s";
  }

let () =
  Suite.prepare job;
  exit (Optmaindriver.main Sys.argv Format.err_formatter)
