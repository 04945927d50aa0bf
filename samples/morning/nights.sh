# Plays five nights at once: each night's feeds arrive in in/, and every job runs. On the last,
# the prices do not come, one stock count is a word, and the sites gain a field.
set -eu
mkdir -p in

# feed NAME HEADER ROWS PRINTF-ARGUMENTS, in which i is the row's number and n the night's.
feed() {
    awk -v n="$night" "BEGIN {
        split(\"Leeds Derby Bath York\", town); print \"$2\"
        for (i = 1; i <= $3; i++) printf $4
    }" >"in/$1.csv"
}

for night in 1 2 3 4 5; do
    feed customers code,town,credit '100 + 20 * n' \
        '"C%04d,%s,%d\n", i, town[i % 4 + 1], 100 * i + (i % 7 ? 0 : int(n / 2))'
    feed prices sku,cents 300 '"A-%d,%d\n", i, 25 * i + (i % 50 ? 0 : n)'
    feed stock sku,quantity '280 + 4 * n' '"A-%d,%d\n", i, i % 40 + (i % 25 ? 0 : n)'
    feed sites code,town 4 '"S%d,%s\n", i, town[i]'
    if [ $night = 5 ]; then
        rm in/prices.csv
        echo A-301,many >>in/stock.csv
        feed sites code,town,manager 4 '"S%d,%s,\n", i, town[i]'
    fi
    for job in customers prices stock sites; do
        rowsmith run $job.xml >>nights.log 2>&1 || true # The run log has each result.
    done
done
