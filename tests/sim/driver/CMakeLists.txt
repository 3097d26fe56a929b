# The simulator's driver side, tested with a client that makes raw ioctls.

# client/queue.c must know the save area of each.
set(targets gfx900 gfx906 gfx90c gfx942 gfx1030 gfx1036 gfx1100 gfx1102 gfx1103 gfx1151 gfx1201)
hsalite_test_kernel(raw kernels/raw.c TARGETS ${targets} OPTIONS -nogpulib)

hsalite_test_program(raw-client
  client/debug.c client/driver.c client/kernel.c client/main.c client/queue.c client/sdma.c
  client/sharing.c processes.c sharing.c sharing_rules.c svm.c apu_memory.c family_rules.c
  behaviour.c debug_mode.c event_rules.c gws.c locking.c memory_rules.c options.c
  packet_rules.c queue_rules.c saved_waves.c scratch_lifetime.c sdma_engines.c sdma_rules.c)
target_include_directories(raw-client PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(raw-client SYSTEM PRIVATE include)
pkg_check_modules(RAW_DRM REQUIRED IMPORTED_TARGET libdrm_amdgpu)
target_link_libraries(raw-client PRIVATE PkgConfig::RAW_DRM)
add_dependencies(raw-client kernel-raw hsalite-sim)

hsalite_test_program(sim-ranges ranges.c ${PROJECT_SOURCE_DIR}/sim/driver/ranges.c)
target_include_directories(sim-ranges PRIVATE ${PROJECT_SOURCE_DIR}/sim)
hsalite_host_test(ranges COMMAND $<TARGET_FILE:sim-ranges>)

hsalite_shell_tests(rules rules.sh $<TARGET_FILE:raw-client>)
hsalite_shell_tests(behaviour behaviour.sh $<TARGET_FILE:raw-client>)
hsalite_shell_tests(debugging debugging.sh $<TARGET_FILE:raw-client>)
hsalite_shell_tests(families families.sh $<TARGET_FILE:raw-client>)
hsalite_shell_tests(gws gws.sh $<TARGET_FILE:raw-client>)
hsalite_shell_tests(locking locking.sh $<TARGET_FILE:raw-client>)
hsalite_test_properties("^locking/numa_balancing_" SKIP_RETURN_CODE 77)
hsalite_shell_tests(sharing sharing.sh $<TARGET_FILE:raw-client>)
hsalite_test_properties("^sharing/a_dmabuf_passes_by_pidfd" SKIP_RETURN_CODE 77)
hsalite_shell_tests(command command.sh ${CMAKE_C_COMPILER})
hsalite_shell_tests(machines machines.sh $<TARGET_FILE:raw-client>)
hsalite_test_properties("^machines/published_topologies_" SKIP_RETURN_CODE 77)
hsalite_quick_tests("^(rules/|ranges)" raw-client sim-ranges)

if(HSALITE_WITH_PEERS)
  hsalite_test_program(rocr-listing listing.c LIBRARIES ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1)
  target_include_directories(rocr-listing PRIVATE ${PROJECT_SOURCE_DIR}/include)
  hsalite_shell_tests(rocr rocr.sh $<TARGET_FILE:rocr-listing>)

  hsalite_test_program(rocr-core-dump core_dump.c
    LIBRARIES test-support ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1)
  add_dependencies(rocr-core-dump kernel-raw hsalite-sim)
  hsalite_gpu_test(rocr-core-dump COMMAND $<TARGET_FILE:rocr-core-dump>
    TARGETS gfx900 gfx906 gfx942 NO_PROFILES UNSAFE_ON_HARDWARE
    ENVIRONMENT HSALITE_TEST_RUNTIME=rocr HSA_DISABLE_COREDUMP_ON_EXCEPTION=0)
endif()

hsalite_unsanitized_tests(. "they are about the simulator")
