# The costs that do not depend on timing, counted by the benchmark's own program.

add_custom_target(costs-programs ALL)
add_dependencies(costs-programs hsa-measure bench-kernels-1)

hsalite_shell_tests(counts counts.sh $<TARGET_FILE:hsa-measure> $<TARGET_FILE:hsalite>)
if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(meter meter.sh $<TARGET_FILE:hsa-measure>
    ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1)
endif()
hsalite_shell_tests(tables tables.sh)
hsalite_unsanitized_tests(. "replaces malloc, and counts threads and bytes")
