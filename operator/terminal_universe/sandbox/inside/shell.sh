# The lasting shell's half. Commands may redefine anything, so this keeps to builtins and its own names.

__tu_next() {
  builtin local status=$?
  if [[ ${__tu_id-} ]]; then
    builtin printf '<%s>\0' "$__tu_id" >|/.tu/state/out0
    builtin printf '%s ended %s\n' "$__tu_id" "$status" 1<>/.tu/state/outcome
    __tu_id=
    builtin echo 1<>/.tu/state/bell
  fi
  builtin local TMOUT=0 LC_ALL=C
  builtin read -r __tu_id <>/.tu/state/go && IFS= builtin read -r -d '' __tu_command </.tu/state/command
}

# A time-out leaves the command as Ctrl-C would: each function returns, then each loop is left.
__tu_unwind='if [[ $BASH_COMMAND == __tu_next ]]; then builtin trap - DEBUG; builtin shopt -u extdebug; builtin set +ET
elif [[ ${FUNCNAME-} || ${BASH_SOURCE-} ]]; then builtin return 2
else ! builtin continue 9999
fi'
trap '[[ ! ${__tu_id-} || ${FUNCNAME-} == __tu_next ]] || { builtin shopt -s extdebug; builtin trap "$__tu_unwind" DEBUG; }' USR1
