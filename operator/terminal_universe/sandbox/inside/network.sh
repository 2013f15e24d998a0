# Points tools at the configured certificates and mirror, through files that no snapshot holds.

trust() {
  local system bundle=$state/ca.pem
  for system in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /dev/null; do
    [[ ! -r $system ]] || break
  done
  printf '%s\n%s\n' "$(<"$system")" "$1" >"$bundle"
  export {SSL_CERT_FILE,REQUESTS_CA_BUNDLE,CURL_CA_BUNDLE,GIT_SSL_CAINFO,PIP_CERT,NODE_EXTRA_CA_CERTS}="$bundle"
  configure_apt "Acquire::https::CaInfo \"$bundle\";"
}

# apt reads copies of its sources, in which the distribution's own hosts are the mirror.
mirror_apt() {
  local source text own='https?://([a-z0-9.-]*\.)?(ubuntu\.com/ubuntu(-ports)?|debian\.org/debian)'
  mkdir -p "$state/sources"
  for source in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [[ -f $source ]] || continue
    text=$(<"$source")
    while [[ $text =~ $own ]]; do text=${text//"${BASH_REMATCH[0]}"/@MIRROR@}; done
    printf '%s\n' "${text//@MIRROR@/"$1"}" >"$state/sources/${source##*/}"
  done
  configure_apt "Dir::Etc::SourceList \"/dev/null\"; Dir::Etc::SourceParts \"$state/sources\";"
}

configure_apt() {
  apt_settings+=$1$'\n'
  export APT_CONFIG=$state/apt.conf
  printf %s "$apt_settings" >"$APT_CONFIG"
}
