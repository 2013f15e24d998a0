# Collects a job's output from FIFOs, under a cap. Channel 0 is stdout; a script's stderr is channel 1.
# A job ends each channel with its mark, so that a background child that holds the FIFO open delays nothing.
# The less there is, the fewer forks it takes: none for a few lines, one for a pipe's worth, else a filter.

open_channels() {
  local c writer reader spare
  inline=('' '') kinds=(inline inline) writers=() readers=() spares=() pumps=() filters=()
  for c in $channels; do
    exec {writer}<>"$state/out$c" {reader}<"$state/out$c" {spare}<"$state/out$c"
    writers[c]=$writer readers[c]=$reader spares[c]=$spare
  done
}

# For subshells: an inherited writer would hide the end of the output.
drop_channels() {
  local fd
  for fd in "${writers[@]}" "${readers[@]}" "${spares[@]}"; do exec {fd}>&-; done
}

start_filters() {
  local c feed
  for c in $channels; do
    : >"$slot.$c.count"
    exec {feed}> >(
      drop_channels
      head -c "${heads[c]}" >"$slot.$c.head"
      LC_ALL=C dd bs=65536 2>"$slot.$c.count" | tail -c "${tails[c]}" >"$slot.$c.tail"
      echo >&"$bell"
    )
    filters[c]=$!
    { drop_channels && exec cat; } <&"${readers[c]}" >&"$feed" &
    pumps[c]=$! kinds[c]=filtered
    exec {feed}>&-
  done
}

# Once its pipe is non-blocking, a pump ends as soon as it has passed on all that is there.
stop_filters() {
  local c tries waker
  for c in $channels; do
    { dd iflag=nonblock count=0 && printf "$mark_format" "$id"; } <&"${readers[c]}" >&"${writers[c]}" &
    waker=$!
    for ((tries = 0; tries < 3000; tries++)); do
      kill -0 "${filters[c]}" || break
      ((tries != 200)) || kill "${pumps[c]}" # a background child keeps the pipe full
      read -r -t 0.01 -u "$bell" _
    done
    kill "$waker"
    wait "$waker"
  done
}

# The job has ended and its mark is in the pipe, so none of these reads can block.
read_channels() {
  local c
  for c in $channels; do
    IFS= read -r -d '' -n 4096 -u "${readers[c]}" "inline[$c]"
    if ((${#inline[c]} == 4096)); then
      kinds[c]=rest
    elif [[ ${inline[c]} != *"<$id>" ]]; then
      kinds[c]=nul
    else
      continue
    fi
    LC_ALL=C dd iflag=nonblock bs=1048576 count=1 <&"${readers[c]}" >"$slot.$c.head" 2>"$slot.$c.count"
  done
}

close_channels() {
  local c fd held=()
  for fd in "${writers[@]}"; do exec {fd}>&-; done
  for c in $channels; do
    # Anything but a clean end means that a background child holds the FIFO. It keeps it, and is not heard again.
    if ! read -t 0 -u "${spares[c]}" || read -r -d '' -n 1 -u "${spares[c]}" _; then
      cat <&"${spares[c]}" >/dev/null &
      held+=("$state/out$c")
    fi
  done
  drop_channels
  writers=() readers=() spares=()
  ((${#held[@]} == 0)) || renew "${held[@]}"
}

renew() {
  rm -f "$@" && mkfifo "$@"
}

send_channel() {
  local c=$1
  printf '%s%s%s%s' "${kinds[c]}" "$token" "${inline[c]}" "$token"
  [[ ${kinds[c]} == inline ]] || cat "$slot.$c.head"
  printf %s "$token"
  [[ ${kinds[c]} != filtered ]] || cat "$slot.$c.tail"
  printf %s "$token"
  [[ ${kinds[c]} == inline ]] || printf %s "$(<"$slot.$c.count")"
  printf %s "$token"
}
