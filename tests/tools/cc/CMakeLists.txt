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

hsalite_unsanitized_tests(. "they are about the compiler")
