#!/bin/bash
cd "$(dirname "$0")/.." || exit
failures=0

# expect NAME EXPECTED COMMAND...
expect() {
    local actual
    actual=$("${@:3}" 2>&1)
    if [[ $actual == "$2" ]]; then
        echo "ok: $1"
    else
        echo "FAILED: $1: got $actual"
        failures=$((failures + 1))
    fi
}

expect "the price list is valid" "6 articles" bin/shelftags check
expect "csv quotes commas" 'article,aisle,price,name
204410,2,10.99,Olive oil 750 ml
204466,2,0.95,"Tomatoes, chopped"' bin/shelftags export --format csv --aisle 2
expect "an unchanged list needs no labels" "" bin/shelftags changes data/prices.tsv
expect "an unknown format is refused" "shelftags: unknown format pdf" bin/shelftags export --format pdf

((failures == 0))
