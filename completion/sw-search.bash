# Bash completion for swsearch's programs. Options come from the program's --help.
# Where nothing is offered, Bash completes file names.

# The words that may follow option $2, given the help text $1.
_sw_values() {
    local row=$'\n'" +(-., )?$2 ([^ "$'\n'"]+)"
    case $2 in
    --matrix | -matrix) echo BLOSUM{45,50,62,80,90} PAM{30,70,250} IDENTITY ;;
    --outfmt | -outfmt) echo 0 5 6 7 10 a3m stockholm json sam paf html ;;
    --mode) echo blastp blastx tblastn tblastx blastn ;;
    --device) echo auto cpu gpu ;;
    --cpu-isa) echo scalar sse4.1 avx2 avx512bw avx512vbmi neon ;;
    # In the help, a placeholder such as FILE is in capitals, and literal values are not.
    --[[:alpha:]]*)
        [[ $2 != *[^[:alpha:]-]* && $1 =~ $row && ${BASH_REMATCH[2]} != *[[:upper:]]* ]] &&
            echo "${BASH_REMATCH[2]//|/ }"
        ;;
    esac
}

_sw_complete() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 help words
    help=$("$program" --help 2>/dev/null) || return 0
    # Bash cuts --option=value into three words.
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $word == -* ]]; then
        words=$(sed -nE 's/^  (-.,|   ) (--[^ ]+).*/\2/p' <<<"$help")
        words+=" $(sed -nE 's/.*\(also (-[^)]+)\)$/\1/p' <<<"$help")"
    else
        words=$(_sw_values "$help" "$before")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o bashdefault -o default -F _sw_complete sw-search sw-cluster sw-mkdb sw-inspect
