hsalite_shell_tests(compile compile.sh)

if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(new-library new_library.sh ${HSALITE_PEERS})
  hsalite_shell_tests(program program.sh ${HSALITE_PEERS})
endif()

hsalite_test_kernel(cc-header kernels/header.hip)

# The kernels print through host calls.
function(run_on_gpu case)
  hsalite_gpu_test(run/${case} NO_PROFILES NOT_IN no-pcie-atomics ${ARGN}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${case})
endfunction()

run_on_gpu(default_target_is_the_machines_gpu SIMULATOR --gpu <target> --gpu gfx906)
run_on_gpu(coordinates_count_a_partial_last_block)
run_on_gpu(atomics_and_barriers_span_the_waves_of_a_block)
run_on_gpu(math_agrees_with_the_host)
run_on_gpu(malloc_works_with_debians_library)
run_on_gpu(failed_assert_names_its_place_and_condition UNSAFE_ON_HARDWARE)

# Each run compiles, so below the level full it takes one GPU of each kind.
function(device_functions name targets)
  if(HSALITE_TEST_LEVEL STREQUAL "plain")
    list(FILTER targets INCLUDE REGEX "906|1102")
  endif()
  hsalite_gpu_test(device-functions/${name} NO_PROFILES TARGETS ${targets}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/device_functions.py ${ARGN})
endfunction()

if(HSALITE_TEST_LEVEL MATCHES "full|hardware")
  device_functions(plain "${HSALITE_TARGETS}")
  device_functions(O0 "${HSALITE_TARGETS}" -O0)
else()
  device_functions(plain "gfx906;gfx942;gfx1102;gfx1201")
endif()
device_functions(wave64 "gfx1030;gfx1102;gfx1201" -mwavefrontsize64)

hsalite_unsanitized_tests(. "they are about the compiler")
