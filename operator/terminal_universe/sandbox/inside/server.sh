# Answers one stream. A request is a length and that much bash; a reply is fields, each ended by the request's token.
# The server never ends first, because a stream can drop what its process wrote last.

state=/.tu/state

clock() {
  now=${EPOCHREALTIME:-$SECONDS.000000}
  now=$((10#${now/[.,]/}))
}

# Tells the client that the silence is a job's, and not a dead stream's.
beat() {
  clock
  ((now - last_beat < 5000000)) || { last_beat=$now && printf .; }
}

# Copies a payload to stdout. The token that follows it proves that all of it came.
receive() {
  local trailer
  head -c "$1" && read -r trailer && [[ $trailer == "$token" ]] || exit
}

# A server whose stream was cut still finishes its job. The next one waits for that, then takes over.
take_over() {
  local file other deadline n slot
  echo "$BASHPID" >"$state/server"
  for file in "$state"/busy.*; do
    other=${file##*.}
    while read -r deadline <"$file" && [[ $deadline ]] && kill -0 "$other"; do
      beat
      if ((now > deadline)); then kill -KILL -- "-$other"; fi
      sleep 0.05
    done
  done
  keeper='' next_slot=0 slot_ids=()
  read -r keeper <"$state/keeper"
  read -r next_slot <"$state/next"
  for ((n = 0; n <= remembered; n++)); do read -r -d '' "slot_ids[$n]" <"$state/slot$n"; done
  if [[ $deadline ]]; then # it died in mid-job, and nobody watches that job's time now
    [[ ! $keeper ]] || { survey; kill_tree "$keeper"; }
    keeper=
    : >"$state/keeper"
    renew "$state"/out{0,1}
  fi
  rm -f "$state"/busy.*
}

# hold MICROSECONDS: how long a successor must wait before it may kill this process.
hold() {
  local owner
  [[ $in_charge ]] || take_over
  in_charge=yes
  clock
  echo $((now + $1)) 1<>"$state/busy.$BASHPID"
  read -r owner <"$state/server"
  [[ $owner == "$BASHPID" ]] || { release && exit; }
}

release() {
  echo 1<>"$state/busy.$BASHPID"
}

# hello IDENTITY first|again SHELL_TEXT MOUNT_OR_EMPTY WORKING_FOLDER...
hello() {
  local found='' tool missing='' folder unusable=''
  if [[ $2 == first && ! -e $state/identity ]]; then
    for tool in cat comm dd find head mkfifo rm sleep sort tail tar xargs; do
      type -P "$tool" >/dev/null || missing+=" $tool"
    done
    mkfifo "$state"/{bell,go,out0,out1} && printf %s "$3" >"$state/shell.sh" && echo "$1" >"$state/identity"
    echo "$BASHPID" >"$state/server"
    in_charge=yes next_slot=0
    [[ -d /app ]] || mkdir /app
    for folder in "${@:5}"; do
      [[ -w $folder || $(find "$folder" -path "$4" -prune -o \( ! -type d -o -writable \) -print -quit) ]] ||
        unusable+=$folder$'\n'
    done
  fi
  read -r found <"$state/identity"
  [[ -p $state/bell && -p $state/go ]] && exec {bell}<>"$state/bell" {go}<>"$state/go" || found=
  printf "%s$token" '' "$found" "$missing" "$unusable"
}

ping() {
  printf %s "$token"
}

# archive NAMES_BYTES
archive() {
  receive "$1" >"$state/names.$BASHPID"
  printf %s "$token"
  LC_ALL=C TAR_OPTIONS='' tar -C / -cf - --format=gnu --numeric-owner --no-recursion --ignore-failed-read \
    --no-unquote --null -T "$state/names.$BASHPID" 2>"$state/complaints"
  printf "$token%s$token" $?
  complain
}

complain() {
  local text=''
  IFS= read -r -N 65536 text <"$state/complaints"
  printf %s "$text$token"
}

# extract DIGEST DELETIONS_BYTES FOLDERS_BYTES ARCHIVE_BYTES
# Every program here starts before the first file is written, so nothing of the snapshot's runs.
extract() {
  local folder trailer status=0
  hold 0
  receive "$2" >"$state/deletions"
  receive "$3" >"$state/folders"
  while IFS= read -r -d '' folder; do
    [[ ! -L $folder ]] || { echo "$folder is a link in the base" >"$state/complaints" && status=1; }
  done <"$state/folders"
  if ((status == 0)); then
    {
      if (($2 > 0)); then
        head -c 262144 /dev/zero # more than a pipe holds: tar has loaded its libraries before any is deleted
        xargs -0 rm -rf -- <"$state/deletions" >&2 || exit
      fi
      exec head -c "$4"
    } 2>"$state/complaints" |
      LC_ALL=C TAR_OPTIONS='' tar -C / -xpf - --ignore-zeros --numeric-owner --warning=no-timestamp \
        2>>"$state/complaints" >&2
    status=$((PIPESTATUS[0] | PIPESTATUS[1]))
  fi
  if ((status == 0)); then
    read -r trailer && [[ $trailer == "$token" ]] || exit
    echo "$1" >"$state/parent"
    : >"$state/before"
  fi
  release
  printf "$token%s$token" "$status"
  complain
  ((status == 0)) || while read -r -N 65536 _; do :; done # the rest of the archive is no request
}

serve() {
  local size request
  set +m
  trap : PIPE HUP
  image_locale=${LC_ALL-} LC_ALL=C in_charge='' keeper='' last_beat=0
  while read -r token size && IFS= read -r -N "$size" request; do eval "$request"; done
}

# A runtime may kill the process that it started when the stream is cut, so the work is done in a child.
# The parent keeps stderr open: containerd ends stdin as soon as either output is closed.
cd /
set -m
serve <&0 2>/dev/null &
exec <&- >&-
wait
