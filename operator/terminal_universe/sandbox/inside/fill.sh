# Answers one request, in the server's framing, and waits for an acknowledgement.

# fill FOLDER ARCHIVE_BYTES
fill() {
  local said
  said=$(head -c "$2" | {
    TAR_OPTIONS='' tar -C "$1" -xpf - --strip-components=1 --no-same-owner --warning=no-timestamp 2>&1
    status=$?
    cat >/dev/null
    exit "$status"
  })
  printf "%s$token" '' $? "${said:0:300}"
}

export LC_ALL=C
read -r token size && IFS= read -r -N "$size" request && eval "$request" && read -r _ || exit
