# SPDX-License-Identifier: GPL-2.0
#
# Where the function $leader is on a profile's stacks that reach fdatasync through XLogFlush. Most of
# PostgreSQL's functions have no name, so only the stacks can tell. Run it with jq -n.

# The pieces of the first tree, joined. A later one would start the numbering afresh.
def tree:
	reduce (inputs.tree // empty) as $piece ({ trees: 0, functions: [], frames: [], nodes: [0, 0] };
		.trees += (if $piece.from == [0, 0, 0, 1] then 1 else 0 end) |
		if .trees > 1 then . else
			.functions += $piece.functions | .frames += $piece.frames |
			.nodes += $piece.nodes
		end);

# The functions of a node's stack, from the outermost in.
def stack($tree):
	[while(. != 0; $tree.nodes[2 * .]) | $tree.functions[$tree.frames[4 * $tree.nodes[2 * . + 1]]].file] |
	reverse;

tree as $tree |
[range($tree.functions | length) | select($tree.functions[.].file | endswith(":fdatasync"))] as $syncs |
[range(1; $tree.nodes | length / 2) |
	select($tree.frames[4 * $tree.nodes[2 * . + 1]] | IN($syncs[])) | stack($tree) |
	index("postgres:XLogFlush") as $flush | select($flush) | index($leader) // empty | . - $flush] |
if length == 0 then "off its stacks"
elif max >= 0 then "within it"
else "one of its callers" end
