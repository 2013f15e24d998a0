# For the till's import screen.

emit_header() {
    echo "article,aisle,price,name"
}

# emit_label ARTICLE AISLE CENTS NAME
emit_label() {
    local name=$4
    if [[ $name == *[,\"]* ]]; then
        name=\"${name//\"/\"\"}\"
    fi
    echo "$1,$2,$(format_price "$3"),$name"
}
