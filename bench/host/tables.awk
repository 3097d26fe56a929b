# Turns lines of "RUNTIME FIGURE NAME=VALUE..." into the tables of docs/performance.md. The rows
# are listed at the end of this file. A row without samples is left out. With headline_peer set to
# the name of AMD's runtime, it prints the README's lines in their place.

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

function side_by_side(title, figure, cost) {
	if (rounds["hsalite", figure])
		row(title " | " cell("rocr", figure, cost) " | " cell("hsalite", figure, cost) " | " \
		    times(ratio(figure, cost)))
}

# A time with the driver's, which comes again in the table of details.
function timing(title, figure) {
	side_by_side(title, figure, "whole_ns")
	if (rounds["hsalite", figure]) {
		timed_titles[++timed] = title
		timed_figures[timed] = figure
	}
}

function per_second(runtime, figure) {
	return number(1e6 / median(runtime, figure, "whole_ns")) " thousand"
}

function rate(title, figure) {
	if (rounds["hsalite", figure])
		row(title " | " per_second("rocr", figure) " | " per_second("hsalite", figure) " | " \
		    times(ratio(figure, "whole_ns")))
}

function both(figure, cost) {
	return amount(median("rocr", figure, cost), cost) " / " \
	       amount(median("hsalite", figure, cost), cost)
}

function details(title, figure) {
	row(title " | " both(figure, "own_ns") " | " times(ratio(figure, "own_ns")) " | " \
	    both(figure, "ioctls") " | " both(figure, "drm_ioctls") " | " \
	    both(figure, "sysfs_opens") " | " both(figure, "allocations"))
}

# For ten times the size, a linear cost has a ratio near 10, and a quadratic one near 100.
function growth(title, figure, usual, has_memory,    costs, n, i, small, large, cells) {
	if (!rounds["hsalite", figure "@" usual])
		return
	if (!rounds["hsalite", figure "@" 10 * usual]) {
		row(title " | " usual " | failed |")
		return
	}
	n = split(has_memory ? "whole_ns resident_bytes" : "whole_ns", costs, " ")
	for (i = 1; i <= n; i++) {
		small = for_all(figure "@" usual, costs[i], usual)
		large = for_all(figure "@" 10 * usual, costs[i], 10 * usual)
		cells = cells " | " amount(small, costs[i]) " → " amount(large, costs[i]) \
			(small > 0 ? " (" times(large / small) ")" : "")
	}
	row(title " | " usual " → " 10 * usual cells (has_memory ? "" : " |"))
}

# A load is one operation, whatever its size.
function for_all(figure, cost, count) {
	return median("hsalite", figure, cost) * (figure ~ /^load/ ? 1 : count)
}

function against(figure, cost) {
	return amount(median("hsalite", figure, cost), cost) " against " \
	       amount(median("rocr", figure, cost), cost)
}

function headline() {
	print "  Beside " headline_peer ", the first dispatch takes " against("start", "whole_ns") \
	      ", and maps " against("start", "gpu_bytes") " on the GPU."
	print "  HIP's first kernel takes " against("hip-start", "whole_ns") \
	      ", and each later launch " against("hip-launch", "whole_ns") "."
}

END {
	if (headline_peer) {
		headline()
		exit
	}

	heading("Through HIP | ROCr | hsalite | Ratio")
	timing("`dlopen` to the end of HIP's first kernel", "hip-start")
	side_by_side("Peak resident memory by then", "hip-start", "peak_bytes")
	timing("Launch a kernel through HIP", "hip-launch")
	rate("Launches in a second of CPU time", "hip-launch")
	timing("`hipFree` and `hipMalloc`, 256 B to 16 MiB", "hip-memory")
	side_by_side("GPU-mapped memory for 128 such buffers", "hip-memory-in-all", "gpu_bytes")
	timing("`dlopen` to the end of rocBLAS's first SGEMM", "rocblas")
	side_by_side("Peak resident memory by then", "rocblas", "peak_bytes")
	side_by_side("GPU-mapped memory by then", "rocblas", "gpu_bytes")

	heading("Through HSA | ROCr | hsalite | Ratio")
	timing("`dlopen` to the first completed dispatch", "start")
	side_by_side("KFD ioctls on that path", "start", "ioctls")
	side_by_side("GPU-mapped memory by then", "start", "gpu_bytes")
	side_by_side("Resident memory added by then", "start", "resident_bytes")
	side_by_side("The runtime's threads by then", "start", "threads")
	timing("`dlopen` alone", "dlopen")
	timing("`hsa_init` with five GPUs", "init")
	timing("Load and freeze 2,000 kernels", "load")
	timing("The same, and look every kernel up", "load-and-look-up")
	timing("Look a kernel up again", "look-up")
	timing("Create a fresh signal", "signal-create")
	timing("Load a signal", "signal-load")
	timing("Store to a signal", "signal-store")
	timing("Allocate, map and free 4 KiB", "allocate-and-free")
	timing("Allocate and map 4 KiB among many", "allocate")
	timing("Pointer info", "pointer-info")
	timing("Dispatch and wait, the host's share", "dispatch")
	side_by_side("ioctls in a dispatch", "dispatch", "ioctls")
	side_by_side("Allocations in a dispatch", "dispatch", "allocations")
	side_by_side("Round trip through the simulator, elapsed", "round-trip", "wall_ns")
	timing("A wait of one among 64 threads: spin, sleep and wake", "wait")
	side_by_side("Its waking alone", "wake", "whole_ns")
	side_by_side("Wake-ups in an idle second", "idle", "threads_switches")

	heading("ROCr / hsalite | Time without the driver | Ratio | KFD ioctls | " \
		"DRM ioctls | sysfs opens | Allocations")
	for (t = 1; t <= timed; t++)
		details(timed_titles[t], timed_figures[t])

	heading("hsalite at ten times the size | Count | Time | Resident memory")
	growth("Load and freeze kernels", "load", 2000, 1)
	growth("The same, and look every kernel up", "load-and-look-up", 2000, 1)
	growth("Create signals", "signal-create", 10000, 1)
	growth("Destroy them", "signal-destroy", 10000, 0)
	growth("Allocate and map live buffers of 4 KiB", "allocate", 10000, 1)
	growth("Free them", "free", 10000, 0)
}
