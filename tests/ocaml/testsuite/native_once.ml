(* Linked into ocamltest, whose [native] builds each program a second time and never runs that. *)

let () =
  Tests.register
    {
      Tests.test_name = "native-once";
      test_run_by_default = false;
      test_actions =
        [
          Ocaml_actions.setup_ocamlopt_byte_build_env;
          Ocaml_actions.ocamlopt_byte;
          Ocaml_actions.check_ocamlopt_byte_output;
          Builtin_actions.run;
          Builtin_actions.check_program_output;
        ];
    }
