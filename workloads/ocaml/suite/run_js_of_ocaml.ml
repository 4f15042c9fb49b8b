(* js_of_ocaml, which translates one of OCaml's bytecode programs to JavaScript. *)

module Jsoo = Js_of_ocaml_compiler

let javascript_for bytecode = Filename.remove_extension bytecode ^ ".js"

let job size : Suite.job =
  let bytecode =
    match (size : Suite.size) with
    | Small -> Suite.prepared "str.byte"
    | Large -> Suite_paths.ocaml_programs ^ "/ocamlc.byte"
  in
  let name = Filename.basename bytecode in
  (* It would list the primitives that JavaScript lacks. *)
  Jsoo.Stdlib.quiet := true;
  { inputs = [ bytecode ]; arguments = [ name ]; results = [ javascript_for name ] }

let load_runtime_file file =
  Jsoo.Linker.parse_builtin file
  |> Jsoo.Linker.load_fragments ~target_env:Isomorphic ~filename:(Jsoo.Builtins.File.name file)

let translate bytecode javascript =
  List.iter load_runtime_file Js_of_ocaml_compiler_runtime_files.runtime;
  let program = Jsoo.Parse_bytecode.from_exe (open_in_bin bytecode) in
  let channel = open_out_bin javascript in
  Jsoo.Driver.f (Jsoo.Pretty_print.to_out_channel channel) program.debug program.code;
  close_out channel

(* The compiler is a library, but its command line is not. *)
let () =
  Suite.prepare job;
  match Suite.arguments () with
  | [ bytecode ] -> translate bytecode (javascript_for bytecode)
  | [ bytecode; "-o"; javascript ] | [ "-o"; javascript; bytecode ] -> translate bytecode javascript
  | _ ->
      prerr_endline "js_of_ocaml: the arguments must be BYTECODE [-o FILE]";
      exit 2
