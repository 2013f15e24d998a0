# listing.sh mark|compare MOUNT_OR_EMPTY SKIPPED_PATH...
# A line is type, size, whatever shows a change, and path. A folder's times are left out: its children speak for it.

state=/.tu/state action=$1 mount=$2
shift 2
export LC_ALL=C

list() {
  local top path tops=() pruned=()
  shopt -s dotglob nullglob
  for top in /*; do [[ " $* " == *" $top "* ]] || tops+=("$top"); done
  for path; do [[ $path != /*/* ]] || pruned+=(-path "$path" -prune -o); done
  [[ ! $mount ]] || pruned+=(-samefile "$mount" -prune -o)
  find "${tops[@]}" "${pruned[@]}" -type d -printf 'd 0 %m %U %G %p\0' \
    -o \( -type f -o -type l -o -type p \) -printf 'f %s %C@ %i %p\0' 2>/dev/null
  (($? <= 1)) # 1 is for folders that this user may not read, and files that vanish
}

# A mount moves with a folder above it, and another file can then take its path.
identify_mount() {
  [[ ! $mount || ! -e $mount ]] || find "$mount" -maxdepth 0 -printf '%D %i'
}

if [[ $action == mark ]]; then
  [[ -s $state/before ]] || identify_mount >"$state/mount"
  [[ -s $state/before ]] || list "$@" >"$state/before"
else
  set -eo pipefail
  [[ -s $state/before ]]
  found=$(identify_mount)
  [[ $found == "$(<"$state/mount")" ]] || exit 90
  read -r parent 2>/dev/null <"$state/parent" || true
  printf '%s\0' "$parent"
  sort -z -T "$state" -o "$state/sorted" "$state/before"
  { list "$@" || exit; } | sort -z -T "$state" | comm -z -3 "$state/sorted" -
fi
