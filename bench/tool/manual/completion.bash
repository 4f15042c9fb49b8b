# Completion for lull. It asks the tool, so it knows whatever the tool does.
_lull() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local tool=${COMP_WORDS[0]} command=${COMP_WORDS[1]} words option=
    [[ $current == = ]] && option=$previous current=
    [[ $previous == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words=$("$tool" --help | awk '/^  [a-z]/ {print $1}')
    elif [[ $option == --collector* || ($command == check && -z $option && $current != -*) ]]; then
        words=$("$tool" list | awk '/^Workloads/ {exit} /^  [a-z]/ {print $1}')
    elif [[ $option == --workload* || ($command =~ ^(run|minheap|maxrate)$ && -z $option && $current != -*) ]]; then
        words=$("$tool" list | awk '/^Workloads/ {on = 1} on && /^  [a-z]/ {print $1}')
    elif [[ $option =~ ^--(pacer|trigger|young-sizing|region-choice)$ ]]; then
        # What matches no built-in name is completed as a path.
        words=$("$tool" list | sed -n "s/^ *$option=.*; \(.*\), or a module.*/\1/p" | tr -d , | sort -u)
    elif [[ $option == --from ]]; then
        words="starter generational concurrent baker pacer trigger young-sizing region-choice
               $("$tool" list | awk '/^Workloads/ {exit} /^  [a-z]/ && $1 != "stock" {print $1}')"
    elif [[ $current == -* ]]; then
        words=$("$tool" "$command" --help | grep -oE '^ +(-., )?--[a-z0-9-]+=?' | grep -oE -- '--.*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}
complete -o default -F _lull lull
