# Prints the list of code objects at each call of r_brk, and copies memory:// images to memory.co.
# The offsets are those of struct r_debug and struct link_map in <link.h>.
set debuginfod enabled off
set disable-randomization off
set print thread-events off
break runtime_is_up
run

set $debug = (char *) &_amdgpu_r_debug
printf "version %d\n", *(int *) $debug
break *(*(void **) ($debug + 16))
continue
while $_isvoid($_exitcode)
	set $state = *(int *) ($debug + 24)
	printf "state %d\n", $state
	set $entry = *(char **) ($debug + 8)
	set $previous = (char *) 0
	while $state == 0 && $entry
		set $uri = *(char **) ($entry + 8)
		printf "entry %#lx %d %s\n", *(long *) $entry, *(char **) ($entry + 32) == $previous, $uri
		pipe printf "%s\n", $uri | sed -nE 's/^memory:.*#offset=(0x[0-9a-f]+)&size=([0-9]+)$/dump binary memory memory.co \1 \1+\2/p' >dump.gdb
		source dump.gdb
		set $previous = $entry
		set $entry = *(char **) ($entry + 24)
	end
	continue
end
quit $_exitcode
