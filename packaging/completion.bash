# shellcheck shell=bash
# Bash completion for equilux. Commands, options and their values are read from --help, so they cannot drift.

_equilux() {
    local program=${1/#\~/$HOME} word=$2 option=$3 command=() help words value
    # Bash makes three words of --option=value.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    word=${word#=}

    help=$("$program" --help 2>/dev/null) || return
    words=$(sed -n '/^Subcommands:/,/^$/ s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$help")
    if ((COMP_CWORD > 1)); then
        if grep -qxF -- "${COMP_WORDS[1]}" <<<"$words"; then command=("${COMP_WORDS[1]}"); fi
        help=$("$program" "${command[@]}" --help 2>/dev/null)
        words=
    fi

    # A value is shown as FILE, as choices such as numa|none|N, or as some other name in capitals.
    value=$(awk -v option="$option" '/^  -/ && index("," $1 ",", "," option ",") && !/^  [^ ]+(  | Needs:|$)/ {
        print $2 }' <<<"$help")
    if [[ $option == --devices ]]; then
        words="all gpu cpu"
    elif [[ -n $value ]]; then
        words=$(tr '|' '\n' <<<"$value" | LC_ALL=C grep -x '[a-z0-9]*')
    elif [[ $word == -* ]]; then
        words=$(awk '/^  -/ { gsub(",", " ", $1); print $1 }' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    if [[ $value == *FILE* || (-z $value && $word != -*) ]]; then
        # With no match of ours, Bash's own completion of file names takes over.
        compopt -o default 2>/dev/null || true
    fi
}

complete -F _equilux equilux
