# shellcheck shell=bash
#
# Reading what HSALITE_TRACE has written.
# shellcheck source=tests/tools/command/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

# traced STATUS COMMAND...: leaves the timeline in report.json, and checks what must hold for any.
# Its clock is that of /proc/uptime. The second of slack is for converting a GPU's ticks.
traced() {
	local before after
	read -r before _ </proc/uptime
	HSALITE_TRACE=report.json expect_status "$@"
	read -r after _ </proc/uptime
	expect_equal "$(LC_ALL=C tr -d '\n -~' <report.json)" ""
	expect_json 'all(has("pid") and has("tid") and has("name"))' true
	expect_json "map(select(.ph == \"X\")) | length > 0 and
		all(.dur >= 0 and .ts / 1e6 > $before - 1 and (.ts + .dur) / 1e6 < $after + 1)" true
}

# spans host|gpu CATEGORY: their names, in order of time. A GPU's track has a name of its own.
spans() {
	jq -r --arg side "$1" --arg category "$2" '
		map(select(.name == "thread_name" and (.args.name | startswith("GPU "))).tid) as $gpus |
		map(select(.cat == $category and (.tid | IN($gpus[])) == ($side == "gpu"))) |
		sort_by(.ts) | map(.name) | join(", ")' report.json
}
