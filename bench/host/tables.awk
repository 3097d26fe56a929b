# Turns lines of "RUNTIME FIGURE NAME=VALUE..." into the tables of docs/performance.md. The targets
# are at the end of this file. A row without samples is left out.

{
	round = ++rounds[$1, $2]
	for (i = 3; i <= NF; i++) {
		split($i, pair, "=")
		total[pair[1]] = pair[2]
	}
	total["whole_ns"] = total["own_ns"] + total["driver_ns"]
	for (cost in total)
		samples[$1, $2, cost, round] = total[cost] / total["operations"]
}

# The value for one operation that this fraction of the processes stayed below.
function quantile(runtime, figure, cost, fraction,    n, i, j, value, sorted, at) {
	n = rounds[runtime, figure]
	for (i = 1; i <= n; i++) {
		value = samples[runtime, figure, cost, i]
		for (j = i; j > 1 && sorted[j - 1] > value; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = value
	}
	at = 1 + (n - 1) * fraction
	i = int(at)
	return sorted[i] + (at - i) * (sorted[i + 1] - sorted[i])
}

function median(runtime, figure, cost) {
	return quantile(runtime, figure, cost, 0.5)
}

function number(value) {
	return sprintf(value >= 999.5 ? "%.0f" : value < 0.001 ? "%.1g" : "%.3g", value)
}

function amount(value, cost) {
	if (cost ~ /_ns$/)
		return value >= 1e6 ? number(value / 1e6) " ms" : \
		       value >= 1e3 ? number(value / 1e3) " µs" : number(value) " ns"
	if (cost == "file_bytes")
		return number(value / 1000) " KB"
	if (cost ~ /_bytes$/)
		return value >= 2 ^ 20 ? number(value / 2 ^ 20) " MiB" : \
		       value >= 2 ^ 10 ? number(value / 2 ^ 10) " KiB" : number(value) " B"
	return number(value)
}

# The median, and half the distance between the quartiles.
function cell(runtime, figure, cost,    middle, spread) {
	middle = median(runtime, figure, cost)
	spread = quantile(runtime, figure, cost, 0.75) - quantile(runtime, figure, cost, 0.25)
	spread = middle > 0 ? int(50 * spread / middle + 0.5) : 0
	return amount(middle, cost) (spread ? " ±" spread "%" : "")
}

function ratio(figure, cost,    ours) {
	ours = median("hsalite", figure, cost)
	return ours > 0 ? median("rocr", figure, cost) / ours : 0
}

function times(factor) {
	return factor ? sprintf(factor >= 9.995 ? "%.0f×" : "%.2f×", factor) : ""
}

function heading(columns) {
	pending_heading = columns
}

# A table's heading comes with its first row.
function row(cells,    rule) {
	if (pending_heading) {
		rule = "| " pending_heading " |"
		print (tables++ ? "\n" : "") rule
		gsub(/[^|]+/, " --- ", rule)
		print rule
		pending_heading = ""
	}
	print "| " cells " |"
}

function side_by_side(title, figure, cost, target, verdict) {
	row(title " | " cell("rocr", figure, cost) " | " cell("hsalite", figure, cost) " | " \
	    times(ratio(figure, cost)) " | " target " | " verdict)
}

function quartiles_overlap(figure, cost) {
	return quantile("hsalite", figure, cost, 0.25) <= quantile("rocr", figure, cost, 0.75)
}

function better(title, figure, cost, factor,    verdict) {
	if (!rounds["hsalite", figure])
		return
	verdict = "**missed**"
	if (ratio(figure, cost) >= factor)
		verdict = "met"
	else if (factor == 1 && quartiles_overlap(figure, cost))
		verdict = "level"
	if (verdict == "met" && cost == "own_ns" && ratio(figure, "whole_ns") < factor)
		verdict = "met; " times(ratio(figure, "whole_ns")) " with the driver"
	side_by_side(title, figure, cost, factor == 1 ? "no slower" : factor ? factor "×" : "none",
		     factor ? verdict : "")
	if (cost == "own_ns") {
		timed_titles[++timed] = title
		timed_figures[timed] = figure
	}
}

function at_most(title, figure, cost, limit) {
	if (rounds["hsalite", figure])
		side_by_side(title, figure, cost, limit ? "at most " amount(limit, cost) : "0",
			     median("hsalite", figure, cost) <= limit ? "met" : "**missed**")
}

function both(figure, cost) {
	return amount(median("rocr", figure, cost), cost) " / " \
	       amount(median("hsalite", figure, cost), cost)
}

function details(title, figure) {
	row(title " | " both(figure, "whole_ns") " | " times(ratio(figure, "whole_ns")) " | " \
	    both(figure, "ioctls") " | " both(figure, "drm_ioctls") " | " \
	    both(figure, "sysfs_opens") " | " both(figure, "allocations"))
}

# Ten times the size may cost twice as much for each item, since it outgrows the CPU's caches.
# A cost that grew with the square would be ten times as much.
function growth(title, figure, usual, has_memory,    costs, n, i, small, large, cells, verdict) {
	if (!rounds["hsalite", figure "@" usual])
		return
	if (!rounds["hsalite", figure "@" 10 * usual]) {
		row(title " | " usual " | failed | | **missed**")
		return
	}
	verdict = "linear"
	n = split(has_memory ? "own_ns resident_bytes" : "own_ns", costs, " ")
	for (i = 1; i <= n; i++) {
		small = for_all(figure "@" usual, costs[i], usual)
		large = for_all(figure "@" 10 * usual, costs[i], 10 * usual)
		cells = cells " | " amount(small, costs[i]) " → " amount(large, costs[i]) \
			(small > 0 ? " (" times(large / small) ")" : "")
		if (large > 20 * small)
			verdict = "**missed**"
	}
	row(title " | " usual " → " 10 * usual cells (has_memory ? "" : " |") " | " verdict)
}

# A load is one operation, whatever its size.
function for_all(figure, cost, count) {
	return median("hsalite", figure, cost) * (figure ~ /^load/ ? 1 : count)
}

END {
	heading("Measure | ROCr | hsalite | Ratio | Target | Result")
	better("`dlopen` to the first completed dispatch", "start", "own_ns", 10)
	at_most("KFD ioctls on that path", "start", "ioctls", 45)
	at_most("GPU-mapped memory by then", "start", "gpu_bytes", 25 * 2 ^ 20)
	better("Resident memory added by then", "start", "resident_bytes", 2)
	at_most("The runtime's threads by then", "start", "threads", 1)
	better("`dlopen` alone", "dlopen", "own_ns", 0)
	better("`hsa_init` with five GPUs", "init", "own_ns", 10)
	better("Load and freeze 2,000 kernels", "load", "own_ns", 3)
	better("The same, and look every kernel up", "load-and-look-up", "own_ns", 0)
	better("Look a kernel up again", "look-up", "own_ns", 1)
	better("Create a fresh signal", "signal-create", "own_ns", 5)
	better("Load a signal", "signal-load", "own_ns", 1)
	better("Store to a signal", "signal-store", "own_ns", 1)
	better("Allocate, map and free 4 KiB", "allocate-and-free", "own_ns", 10)
	better("Allocate and map 4 KiB, with none to reuse", "allocate", "own_ns", 0)
	better("Pointer info", "pointer-info", "own_ns", 1)
	better("Dispatch and wait, the host's share", "dispatch", "own_ns", 1)
	at_most("ioctls in a dispatch", "dispatch", "ioctls", 0)
	at_most("Allocations in a dispatch", "dispatch", "allocations", 0)
	better("Round trip through the simulator, elapsed", "round-trip", "wall_ns", 0)
	at_most("Wake-ups in an idle second", "idle", "threads_switches", 0)
	at_most("Stripped library", "library", "file_bytes", 256000)

	heading("ROCr / hsalite | Time with the simulated driver | Ratio | KFD ioctls | " \
		"DRM ioctls | sysfs opens | Allocations")
	for (t = 1; t <= timed; t++)
		details(timed_titles[t], timed_figures[t])

	heading("hsalite at ten times the size | Count | Time | Resident memory | Growth")
	growth("Load and freeze kernels", "load", 2000, 1)
	growth("The same, and look every kernel up", "load-and-look-up", 2000, 1)
	growth("Create signals", "signal-create", 10000, 1)
	growth("Destroy them", "signal-destroy", 10000, 0)
	growth("Allocate and map live buffers of 4 KiB", "allocate", 10000, 1)
	growth("Free them", "free", 10000, 0)
}
