# hsalite-sim --check: the checks of memory, and how findings are reported.

hsalite_test_program(check-launcher launcher.c LIBRARIES hsalite)
target_compile_options(check-launcher PRIVATE -g -O0)

# The checks see the same on every target, so only the level full builds for them all.
set(optimised ${HSALITE_MAIN_TARGETS})
set(unoptimised gfx906)
if(HSALITE_TEST_LEVEL STREQUAL "all")
  list(APPEND optimised gfx942 gfx1201)
elseif(HSALITE_TEST_LEVEL STREQUAL "full")
  set(optimised ${HSALITE_TARGETS})
  set(unoptimised ${HSALITE_TARGETS})
endif()

function(check_kernels level)
  hsalite_test_kernel(check${level} kernels.hip TARGETS ${ARGN} OPTIONS -g ${level})
  foreach(target IN LISTS ARGN)
    hsalite_shell_tests(${target}${level} kernels.sh $<TARGET_FILE:check-launcher> ${target}
      check${level})
  endforeach()
endfunction()
check_kernels(-O2 ${optimised})
check_kernels(-O0 ${unoptimised})
hsalite_shell_tests(reports reports.sh $<TARGET_FILE:check-launcher>)

hsalite_test_program(check-patterns patterns.c LIBRARIES sim-isa)
hsalite_host_test(patterns COMMAND $<TARGET_FILE:check-patterns>)

if(HSALITE_WITH_PEERS)
  add_custom_command(OUTPUT hip-program VERBATIM DEPENDS program.hip
    COMMAND clang++-19 -g -O0 --rocm-path=/usr --offload-arch=gfx1102
      --rocm-device-lib-path=${HSALITE_PEERS}/lib/amdgcn/bitcode
      ${CMAKE_CURRENT_SOURCE_DIR}/program.hip -L${HSALITE_PEERS}/lib
      -Wl,-rpath,${HSALITE_PEERS}/lib -lamdhip64 -Wall -Werror -o hip-program)
  add_custom_target(check-hip-program ALL DEPENDS hip-program)
  hsalite_shell_tests(hip hip.sh ${CMAKE_CURRENT_BINARY_DIR}/hip-program ${HSALITE_PEERS})
endif()

hsalite_unsanitized_tests(. "they are about the simulator")
