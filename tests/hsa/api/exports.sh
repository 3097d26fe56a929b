#!/usr/bin/env bash
# Usage: exports.sh ROCR_LIBRARY OUR_LIBRARY...
#
# Each of our libraries must export every name that ROCr does, with the same kind and version, and
# those that newer clients are known to need. Any further HSA name must have that version too.
set -euo pipefail
export LC_ALL=C

# ROCR-Runtime of July 2026, hsacore.so.def: those that HIP of that date binds or that it added last.
readonly ADDED_SINCE=(hsa_amd_memory_get_preferred_copy_engine hsa_amd_portable_export_dmabuf_v2
	hsa_amd_signal_wait_all hsa_ext_sampler_create_v2 hsa_amd_ais_file_{read,write}
	hsa_amd_external_semaphore_handle_{open,close} hsa_amd_queue_{signal,wait}_external_semaphore
	hsa_amd_vmem_{export,import}_fabric_handle hsa_amd_image_create_v2
	hsa_amd_interop_map_buffer_with_size hsa_amd_queue_create hsa_amd_memory_async_batch_copy
	hsa_amd_svm_discard_batch_async)

list_exports() {
	nm --dynamic --defined-only "$1" | awk '$3 ~ /^(hsa_|_amdgpu_)/ {
		print $3, ($2 ~ /[TWi]/ ? "function" : "variable") }' | sort
}

expected=$({
	list_exports "$1"
	printf '%s@@ROCR_1 function\n' "${ADDED_SINCE[@]}"
} | sort)
shift
for library; do
	exports=$(list_exports "$library")
	if comm -23 <(echo "$expected") <(echo "$exports") | grep .; then
		echo "$library lacks the names above." >&2
		exit 1
	fi
	if grep -v '@@ROCR_1 ' <<<"$exports"; then
		echo "$library exports the names above without the version ROCR_1." >&2
		exit 1
	fi
	echo "$library: $(wc -l <<<"$exports") names, of which $(wc -l <<<"$expected") are required"
done
