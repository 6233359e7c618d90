# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Runs shell scripts that were saved on Windows, with CRLF or a byte order mark, as if they had neither.
# Sourced by start.sh, whose variables it shares.

__podwright_saved_on_windows() { "$__podwright_home/bin/grep" -qE $'^\xef\xbb\xbf|\r$'; }

# Prints standard input with LF. The arguments are more options for sed.
__podwright_with_lf() { "$__podwright_home/bin/sed" -e $'1s/^\xef\xbb\xbf//' -e $'s/\r*$//' "$@"; }

# Rewrites a file in the container's own copy of the bundle. Fails for any other file, which may be
# on a volume that others share, and for one that has binary data in it.
__podwright_convert_in_bundle() {
  local text
  [[ -n $__podwright_has_code && $1 == "$__podwright_code"/* && -w $1 ]] || return 1
  ! IFS= read -rd '' text <"$1" || return 1
  text=$(__podwright_with_lf <"$1") && builtin printf '%s\n' "$text" >"$1"
}

# The first line decides. In a script with LF, a carriage return is data.
__podwright_convert_shell_entrypoint() {
  ! "$__podwright_home/bin/head" -n 1 "$1" | __podwright_saved_on_windows ||
    __podwright_convert_in_bundle "$1"
}

# Points __podwright_file at text that bash can source.
__podwright_open_own_hook() {
  __podwright_saved_on_windows <"$__podwright_file" || return 0
  ! __podwright_convert_in_bundle "$__podwright_file" || return 0
  # Bash reads a pipe, through a link whose name its errors show. BASH_SOURCE cannot be assigned,
  # so the hook is given a stand-in that holds its real path.
  __podwright_source=("$__podwright_file" "$__podwright_home/start.sh")
  exec 253< <(__podwright_with_lf -e 's/\(\${\?\)BASH_SOURCE\b/\1__podwright_source/g' <"$__podwright_file")
  __podwright_file=$__podwright_home/startup-hook.sh
}
