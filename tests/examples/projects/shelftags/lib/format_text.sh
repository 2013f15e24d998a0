# Paper labels, 28 columns wide, for the office printer.

rule=+--------------------------+

emit_header() {
    echo "$rule"
}

# emit_label ARTICLE AISLE CENTS NAME
emit_label() {
    printf '| %-24.24s |\n' "$4"
    printf '| %s  A%-2s %12s |\n' "$1" "$2" "$(format_price "$3")"
    echo "$rule"
}
