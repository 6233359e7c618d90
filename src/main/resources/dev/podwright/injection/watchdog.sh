# shellcheck shell=bash
# Holds one hook to its time limit. Sourced by start.sh, and run as its coprocess.

# Prints "pid parent start-time" for each process.
__podwright_processes() {
  local stat line fields
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    read -ra fields <<<"${line##*) }"
    echo "${line%% *} ${fields[1]} ${fields[19]}"
  done
}

# Bash runs a trap only when its foreground command has ended, so the commands that the hook
# started are killed too. What earlier hooks left running is older than this process, and stays.
__podwright_watchdog() {
  local seconds=$1 self=$BASHPID pid parent start IFS=' '
  local -A parents=() starts=()
  builtin trap - DEBUG RETURN ERR EXIT TERM
  set +eux
  # Nothing is ever written to this pipe. A status above 128 is the time-out.
  read -rt "$seconds"
  (($? > 128)) || return 0
  kill -STOP $$ # No effect on PID 1, whose pending trap keeps it from starting anything new.
  kill -s RTMAX $$
  while read -r pid parent start; do
    parents[$pid]=$parent starts[$pid]=$start
  done < <(__podwright_processes)
  for pid in "${!parents[@]}"; do
    parent=$pid
    while [[ -n $parent && ${parents[$parent]} != "$$" ]]; do parent=${parents[$parent]}; done
    [[ -n $parent ]] || continue
    if ((starts[$parent] > starts[$self] || (starts[$parent] == starts[$self] && parent > self))); then
      kill -KILL "$pid"
    fi
  done
  kill -CONT $$
}
