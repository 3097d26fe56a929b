# The hsalite command and the samples, end to end.

# Kernels

add_custom_target(tools-kernels)
function(tools_kernel name source)
  hsalite_test_kernel(tools-${name} ${source} ${ARGN}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/formats.h ${PROJECT_SOURCE_DIR}/samples/03-packet/vector_add.h)
  add_dependencies(tools-kernels kernel-tools-${name})
endfunction()

set(main TARGETS ${HSALITE_MAIN_TARGETS})
tools_kernel(hello kernels/hello.hip)
tools_kernel(arguments kernels/arguments.hip)
tools_kernel(arguments-O0 kernels/arguments.hip ${main} OPTIONS -O0)
tools_kernel(typed kernels/typed.cl ${main} OPTIONS -cl-kernel-arg-info)
tools_kernel(bare kernels/bare.s TARGETS gfx906)
tools_kernel(output kernels/output.hip TARGETS gfx1102)
tools_kernel(output-buffered kernels/output.hip TARGETS gfx1102 OPTIONS -mprintf-kind=buffered)
tools_kernel(numbers kernels/numbers.hip TARGETS gfx1102)
tools_kernel(numbers-g kernels/numbers.hip TARGETS gfx1102 OPTIONS -g)
tools_kernel(arrays kernels/arrays.hip TARGETS gfx1102)
tools_kernel(arrays-g kernels/arrays.hip TARGETS gfx1102 OPTIONS -g)
tools_kernel(recursion kernels/recursion.hip ${main})
tools_kernel(stale kernels/stale.hip TARGETS gfx1102)
tools_kernel(tables kernels/tables.c ${main} OPTIONS -nogpulib -Wl,-z,undefs)
foreach(version ${HSALITE_V3} 4 6)
  tools_kernel(hello-v${version} kernels/hello.hip ${main} OPTIONS -w -mcode-object-version=${version})
endforeach()
tools_kernel(sample-hello ${PROJECT_SOURCE_DIR}/samples/00-hello/hello.hip)
tools_kernel(sample-vector_add ${PROJECT_SOURCE_DIR}/samples/03-packet/vector_add.hip)

set(folder ${HSALITE_KERNEL_DIR}/tools)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/made VERBATIM WORKING_DIRECTORY ${folder}
  DEPENDS make-files kernels/program.hip
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-files
  COMMAND ${CMAKE_COMMAND} -E touch made)
add_custom_target(tools-files ALL DEPENDS ${folder}/made)

hsalite_test_program(tools-host-formats host_formats.c)
hsalite_test_program(tools-load-module load_module.c LIBRARIES test-support hsalite)
hsalite_test_program(tools-stale-buffer stale_buffer.c LIBRARIES hsalite)

# Tests that start their own simulator

foreach(name arrays bandwidth chips doctor exec files info inspect limits observe readme results run
    text)
  hsalite_shell_tests(${name} ${name}.sh)
endforeach()
hsalite_unsanitized_tests("^(limits/|doctor/a_limited_address_space)"
  "a sanitizer's shadow memory does not fit under ulimit -v")
hsalite_unsanitized_tests("^exec/" "they preload the library into uninstrumented programs")
hsalite_unsanitized_tests("^readme/" "lld crashes when an instrumented simulator is preloaded")

# Tests on every target and profile, and on a real GPU

function(tools_gpu_test case)
  hsalite_gpu_test(${case} ${ARGN} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.sh ${case})
endfunction()

tools_gpu_test(printf_gives_what_the_host_gives)
tools_gpu_test(every_version_prints_and_gets_hidden_arguments ${main} NO_PROFILES)
tools_gpu_test(values_and_buffers_reach_the_kernel)
tools_gpu_test(the_samples_run)
tools_gpu_test(doctor_and_bandwidth_succeed)
hsalite_quick_tests("^(info/|exec/|inspect/kernels_|observe/the_|printf_gives_|values_|doctor_and_)"
  tools-kernels tools-host-formats tools-stale-buffer sample-vector_add)

if(HSALITE_WITH_PEERS)
  hsalite_shell_tests(observe-hip observe_hip.sh)
  tools_kernel(hello-6.4.3 kernels/hello.hip ${main} OPTIONS --device-libs ${HSALITE_PEERS})
  tools_gpu_test(printf_of_the_new_device_library_gives_what_the_host_gives ${main} NO_PROFILES)
endif()
