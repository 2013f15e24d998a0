# files.sh read|write PATH MAX_BYTES
# A failure's last words are those of strerror, from which the client makes an OSError.

export LC_ALL=C
action=$1 path=$2
[[ $path == /* ]] || path=./$path

refuse() {
  echo "$action: $1" >&2
  exit 1
}

[[ ! -d $path && $path != */ ]] || refuse 'Is a directory'
[[ -f $path || ! -e $path ]] || refuse 'Invalid argument' # a FIFO or a device might never end
[[ $action == write ]] || exec head -c $(($3 + 1)) "$path"
folder=${path%/*}/
[[ -e ${folder%/} || -d $folder ]] || mkdir -p "$folder" || exit
exec cat >"$path"
