# SPDX-License-Identifier: GPL-2.0
# A row of the table. A price that the report leaves out counts as 0. One that truly gains must lead,
# itself or by a line of it.

def is_price: .target | test("\\bprice\\b");
def leader: "`\(.target // "none")`" + if (.line // 0) > 0 then " in `\(.in_function)`" else "" end;
def is_in_price: .in_function // "" | test("\\bprice\\b");

(first(.results[] | select(is_price)) // {}) as $price |
(($price.gain // 0) - $truth / 100 | percent) as $error |
(($error | fabs) <= $max_error and
 ($truth <= $max_error or any(.results[:1][]; is_price or is_in_price))) as $is_met |
"| \($row) | \(.results[0] | leader) | \($truth) ± \($margin) " +
"| \($price.gain | percent) (\($price.gain_low | percent) to \($price.gain_high | percent)) " +
"| \($error) | \($slope) | \($price.critical_share | percent) " +
"| \(if $is_met then "met" else "missed" end) |"
