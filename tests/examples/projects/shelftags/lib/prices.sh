# Checks and formats the price list.

fail() {
    echo "shelftags: $*" >&2
    exit 2
}

# format_price CENTS
format_price() {
    printf '%d.%02d' $(($1 / 100)) $(($1 % 100))
}

# check_prices FILE: prints the number of articles, or stops at the first bad line.
check_prices() {
    [[ -r $1 ]] || fail "cannot read $1"
    local -A seen=()
    local line=0 article aisle cents name
    while IFS=$'\t' read -r article aisle cents name; do
        line=$((line + 1))
        [[ $article =~ ^[0-9]{6}$ ]] || fail "line $line: bad article number"
        [[ -z ${seen[$article]:-} ]] || fail "line $line: article $article is repeated"
        [[ $aisle =~ ^[1-9][0-9]?$ ]] || fail "line $line: bad aisle"
        [[ $cents =~ ^[1-9][0-9]*$ ]] || fail "line $line: bad price"
        [[ -n $name ]] || fail "line $line: no name"
        seen[$article]=1
    done <"$1"
    echo "$line articles"
}

# changed_prices OLD NEW: prints the articles whose labels must be replaced.
changed_prices() {
    check_prices "$1" >/dev/null
    check_prices "$2" >/dev/null
    local -A before=()
    local article aisle cents name
    while IFS=$'\t' read -r article aisle cents name; do
        before[$article]=$cents
    done <"$1"
    while IFS=$'\t' read -r article aisle cents name; do
        if [[ ${before[$article]:-} != "$cents" ]]; then
            echo "$article $(format_price "$cents") $name"
        fi
    done <"$2"
}
