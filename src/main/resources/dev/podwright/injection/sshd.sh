# shellcheck shell=bash disable=SC2154
# sshd gives its sessions none of its own environment, so MPI ranks would miss what the hooks export.
# Sourced by start.sh, whose variables it shares.

# Adds to __podwright_exported the variables that this shell has changed. One that a hook assigns
# counts too, though the container had that value already.
__podwright_note_exports() {
  local entry name
  local -A given=()
  while IFS= read -rd '' entry; do
    [[ $entry != ?*=* ]] || given[${entry%%=*}]=${entry#*=}
  done </proc/self/environ
  while read -r name; do
    [[ ${given[$name]+set} && ${given[$name]} == "${!name}" ]] || __podwright_exported+=" $name"
  done < <(builtin compgen -e)
  for name in "${__podwright_hooks[@]}"; do
    # The words after each `export`, less their quoted parts and their values.
    __podwright_exported+=" $("$__podwright_home/bin/sed" -nE "s/'[^']*'|\"[^\"]*\"//g; s/#.*//
      /(^|[;&|[:space:]])export /{s/.*export //; s/[;&|].*//; s/=[^ ]*//g; s/[^A-Za-z0-9_ ]//g; p}" \
      "$__podwright_home/hooks/$name")"
  done
}

# sshd heeds only the first SetEnv that it meets. So this one takes in what its own settings say.
__podwright_pass_exports_to_sshd() {
  local name entry option='' IFS=$' \n'
  local -A values=()
  __podwright_note_exports
  for name in $__podwright_exported; do
    case $name in HOME | USER | LOGNAME | SHELL | TERM | PWD | OLDPWD | SHLVL | _ | __podwright_*) continue ;; esac
    [[ $name == [0-9]* || ! -v $name ]] || values[$name]=${!name}
  done
  [[ ${values[PATH]-} != "$__podwright_first_path" ]] || unset 'values[PATH]'
  while IFS= read -r entry; do
    [[ $entry == 'setenv '?*=* ]] || continue
    entry=${entry#* }
    [[ ${values[${entry%%=*}]+set} ]] || values[${entry%%=*}]=${entry#*=}
  done < <("$__podwright_program" -T "${__podwright_command[@]:1}" 2>/dev/null)
  for name in "${!values[@]}"; do
    entry=${values[$name]//\\/\\\\}
    if [[ $entry == *[$'\r\n']* ]]; then
      __podwright_say "$name has a line break in it, and cannot reach ssh sessions"
    else
      option+=" \"$name=${entry//\"/\\\"}\""
    fi
  done
  __podwright_command=("${__podwright_command[0]}" -o "SetEnv$option" "${__podwright_command[@]:1}")
}
