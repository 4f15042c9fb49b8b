(* What the suite's programs share: their command line, a scratch folder, and the report. *)

type size = Small | Large

type job = {
  inputs : string list;
      (** Each is linked into the scratch folder, so that no path reaches a result. *)
  arguments : string list;
  results : string list;  (** The files whose digests are printed. *)
}

(** The result that holds what the program printed. *)
let standard_output = "stdout"

(** An input that the build has put beside the programs. *)
let prepared name = Filename.concat (Filename.dirname Sys.executable_name) ("inputs/" ^ name)

external replace_argv : string array -> unit = "caml_sys_modify_argv"

let set_arguments arguments = replace_argv (Array.of_list (Sys.argv.(0) :: arguments))
let arguments () = List.tl (Array.to_list Sys.argv)

let rec make_scratch_folder attempt =
  let name = Printf.sprintf "lull-suite-%d-%d" (Unix.getpid ()) attempt in
  let folder = Filename.concat (Filename.get_temp_dir_name ()) name in
  match Unix.mkdir folder 0o700 with
  | () -> Unix.realpath folder
  | exception Unix.Unix_error (EEXIST, _, _) -> make_scratch_folder (attempt + 1)

let rec remove path =
  if (Unix.lstat path).st_kind = S_DIR then begin
    Array.iter (fun name -> remove (Filename.concat path name)) (Sys.readdir path);
    Unix.rmdir path
  end
  else Unix.unlink path

(* Returns the function that undoes it. *)
let divert_standard_output () =
  let original = Unix.dup ~cloexec:true Unix.stdout in
  let file = Unix.openfile standard_output [ O_WRONLY; O_CREAT ] 0o600 in
  Unix.dup2 file Unix.stdout;
  Unix.close file;
  fun () ->
    Format.print_flush ();
    Unix.dup2 original Unix.stdout

let report result =
  if Sys.file_exists result then
    Printf.printf "%s: %d bytes, MD5 %s\n%!" result (Unix.stat result).st_size
      (Digest.to_hex (Digest.file result))
  else Printf.printf "%s: not made\n%!" result

(* An installed program may be on a machine that lacks a package that the build had. *)
let require input =
  if not (Sys.file_exists input) then begin
    Printf.eprintf "%s: its input %s is missing\n" (Filename.basename Sys.argv.(0)) input;
    exit 1
  end

let stage job =
  List.iter require job.inputs;
  let origin = Sys.getcwd () and folder = make_scratch_folder 0 in
  Sys.chdir folder;
  Unix.putenv "PWD" folder;
  List.iter (fun input -> Unix.symlink input (Filename.basename input)) job.inputs;
  let restore_standard_output = divert_standard_output () in
  (* These programs end by calling [exit] themselves. *)
  at_exit (fun () ->
      Fun.protect
        (fun () ->
          restore_standard_output ();
          List.iter report job.results)
        ~finally:(fun () ->
          Sys.chdir origin;
          remove folder));
  set_arguments job.arguments

(** Leaves in [Sys.argv] what the real program is to see. *)
let prepare (job_of : size -> job) =
  match arguments () with
  | [ "small" ] -> stage (job_of Small)
  | [ "large" ] -> stage (job_of Large)
  | [] ->
      Printf.eprintf "Usage: %s small | large | [--] ARGUMENT...\n" Sys.argv.(0);
      exit 2
  | "--" :: own | own -> set_arguments own
