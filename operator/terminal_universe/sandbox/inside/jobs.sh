# Runs commands and scripts, each id at most once. A result is saved in a slot before it is sent.

mark_format='<%s>\0'
remembered=16

# Lets a child start as if we were not here.
leave_server() {
  drop_channels
  exec {bell}>&- {go}>&- </dev/null >/dev/null
  if [[ $image_locale ]]; then LC_ALL=$image_locale; else unset LC_ALL; fi
  cd /app || cd /
}

start_shell() {
  while read -t 0 -u "$go"; do read -r -u "$go" _; done
  set -m # its own process group, with no signal ignored
  (
    leave_server
    bash -c '. /.tu/state/shell.sh; while __tu_next; do for _ in 1; do eval "$__tu_command" >|/.tu/state/out0 2>&1; done; done'
    printf '%s died %s\n' "$BASHPID" $? 1<>"$state/outcome"
    echo 1<>"$state/bell"
  ) &
  keeper=$!
  set +m
  echo "$keeper" >"$state/keeper"
}

# Fills `children` with each process's children.
survey() {
  local file stat
  children=()
  for file in /proc/[0-9]*/stat; do
    stat=''
    read -r -d '' stat <"$file"
    [[ $stat =~ ^([0-9]+).*\)\ .\ ([0-9]+) ]] && children[BASH_REMATCH[2]]+=" ${BASH_REMATCH[1]}"
  done
}

kill_tree() {
  local child
  kill -KILL "$1"
  for child in ${children[$1]}; do kill_tree "$child"; done
}

launch_command() {
  [[ $keeper ]] && kill -0 "$keeper" || start_shell
  read -r _ _ _ _ pid_before </proc/loadavg
  printf '%s\0' "$1" 1<>"$state/command"
  echo "$id" >&"$go"
  worker=$keeper
}

# What earlier commands left in the background is spared. Process ids tell which that is, though they wrap around.
interrupt_command() {
  local shell child pid_now
  survey
  read -r shell _ <<<"${children[keeper]}"
  read -r _ _ _ _ pid_now </proc/loadavg
  [[ $shell ]] && kill -USR1 "$shell" || return
  for child in ${children[shell]}; do
    if ((pid_now >= pid_before ? child > pid_before && child <= pid_now : child > pid_before || child <= pid_now)); then
      kill_tree "$child"
    fi
  done
}

launch_script() {
  printf '%s\0' "$1" 1<>"$state/script"
  set -m
  (
    leave_server
    bash -c 'IFS= read -r -d "" __tu_script </.tu/state/script; eval "$__tu_script"' \
      <"$input" >"$state/out0" 2>"$state/out1"
    status=$?
    printf "$mark_format" "$id" >"$state/out0"
    printf "$mark_format" "$id" >"$state/out1"
    printf '%s ended %s\n' "$id" "$status" 1<>"$state/outcome"
    echo 1<>"$state/bell"
  ) &
  worker=$!
  set +m
}

interrupt_script() {
  survey
  kill_tree "$worker"
  kill -KILL -- "-$worker"
}

# Sets `ending` to "ended" or "died", and `status`, or fails if the job is still running.
has_ended() {
  local who alive=yes
  kill -0 "$worker" || alive=
  read -r who ending status <"$state/outcome"
  [[ $who != "$id" && $who != "$worker" ]] || return 0
  ending=died status=137
  [[ ! $alive ]]
}

supervise() {
  local kind=$1 limit=$2 pause=$3 interrupted='' c
  until read -r -t "$pause" -u "$bell" _; has_ended; do
    [[ -p $state/bell ]] || exit
    beat
    ((${#filters[@]} > 0 || now - began < 20000)) || start_filters
    pause=0.05
    if [[ $interrupted ]] && ((now > interrupted + 3000000)); then
      interrupt_script # the shell does not give way, so it goes too
    elif [[ ! $interrupted ]] && ((now > began + limit)); then
      interrupted=$now
      ((${#filters[@]} > 0)) || start_filters
      for c in $channels; do printf "$mark_format" "$id" >&"${writers[c]}"; done # hides bash's "Killed"
      "interrupt_$kind"
    elif [[ $interrupted ]]; then
      "interrupt_$kind"
    fi
  done
  clock
  [[ ! $interrupted ]] || status=timeout
  [[ $ending == ended ]] || ((${#filters[@]} > 0)) || start_filters
  if ((${#filters[@]} > 0)); then stop_filters; else read_channels; fi
  [[ $kind$ending != commanddied ]] || { keeper= && : >"$state/keeper"; }
}

save_slot() {
  printf '%s\0' "$id" "$summary" "${kinds[@]}" "${inline[@]}" 1<>"$slot"
}

load_slot() {
  local field
  for field in _ summary 'kinds[0]' 'kinds[1]' 'inline[0]' 'inline[1]'; do IFS= read -r -d '' "$field"; done <"$slot"
}

# Fails if the id has a slot already. Ids that only this stream may repeat share one slot, outside the ring.
claim_slot() {
  local n
  for n in "${!slot_ids[@]}"; do
    [[ ${slot_ids[n]} != "$id" ]] || { slot=$state/slot$n && return 1; }
  done
  n=$remembered
  if [[ $1 == once ]]; then
    n=$next_slot next_slot=$(((next_slot + 1) % remembered))
    echo "$next_slot" 1<>"$state/next"
  fi
  slot=$state/slot$n slot_ids[n]=$id
  # What a repeat is told if the job kills this process.
  summary='137 died 0' kinds=(inline inline) inline=('' '')
  save_slot
}

# job KIND ID once|single LIMIT_MICROSECONDS PAUSE_SECONDS INPUT_BYTES TEXT HEAD TAIL [HEAD TAIL]
job() {
  local kind=$1 id=$2 input=/dev/null heads=("$8" "${10}") tails=("$9" "${11}") channels=0 c
  [[ $kind == command ]] || channels='0 1'
  if (($6 > 0)); then
    input=$state/input.$BASHPID
    receive "$6" >"$input"
  fi
  hold $(($4 + 60000000))
  if claim_slot "$3"; then
    open_channels
    began=$now
    "launch_$kind" "$7"
    supervise "$kind" "$4" "$5"
    summary="$status $ending $((now - began))"
    save_slot
    close_channels
  else
    load_slot
  fi
  [[ $input == /dev/null ]] || : >"$input"
  release
  printf '%s%s%s' "$token" "$summary" "$token"
  for c in $channels; do send_channel "$c"; done
}
