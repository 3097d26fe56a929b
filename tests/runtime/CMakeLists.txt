# What hsalite has beyond the standard API: launch.h, the device services, and the settings.

add_custom_target(runtime-kernels)
function(runtime_kernel name source)
  hsalite_test_kernel(runtime-${name} kernels/${source} OPTIONS ${ARGN}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/calls.h)
  add_dependencies(runtime-kernels kernel-runtime-${name})
endfunction()

runtime_kernel(launch launch.hip)
runtime_kernel(launch-v4 launch.hip -mcode-object-version=4)
runtime_kernel(launch-v6 launch.hip -mcode-object-version=6)
runtime_kernel(launch-O0 launch.hip -O0)
runtime_kernel(constructed constructed.hip)
runtime_kernel(local local.cl)
runtime_kernel(talk talk.hip)
runtime_kernel(talk-O0 talk.hip -O0)
runtime_kernel(talk-buffered talk.hip -mprintf-kind=buffered -DNDEBUG)
runtime_kernel(talk-buffered-v4-assert talk.hip -mprintf-kind=buffered -mcode-object-version=4)
runtime_kernel(talk-opencl talk.cl)
runtime_kernel(calling calling.hip)

add_library(runtime-fixture OBJECT fixture.c output.c)
target_link_libraries(runtime-fixture PUBLIC test-support hsalite)

# runtime_test(NAME [KEYWORD OF hsalite_gpu_test...])
function(runtime_test name)
  hsalite_test_program(runtime-${name} ${name}.c LIBRARIES runtime-fixture test-support hsalite)
  add_dependencies(runtime-${name} runtime-kernels)
  hsalite_gpu_test(runtime-${name} COMMAND $<TARGET_FILE:runtime-${name}> ${ARGN})
endfunction()

runtime_test(launch)
# With a read index that lags, the packet that wants scratch is not the one at the index.
hsalite_gpu_test(runtime-launch/stale-index COMMAND $<TARGET_FILE:runtime-launch>
  SIMULATOR --vary stale-index NO_PROFILES)
runtime_test(services)
runtime_test(failures UNSAFE_ON_HARDWARE)
runtime_test(no_queues TARGETS gfx1102 NO_PROFILES UNSAFE_ON_HARDWARE)
runtime_test(refusal SIMULATOR --no-pcie-atomics NO_PROFILES)

pkg_check_modules(STATIC_NEEDS REQUIRED IMPORTED_TARGET libelf libdrm_amdgpu)
hsalite_test_program(runtime-probe probe.c
  LIBRARIES ${PROJECT_BINARY_DIR}/lib/libhsalite.a PkgConfig::STATIC_NEEDS)
target_include_directories(runtime-probe PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(runtime-probe hsalite-static)
hsalite_test_program(runtime-environment environment.c LIBRARIES test-support)
hsalite_host_test(runtime-environment
  COMMAND $<TARGET_FILE:runtime-environment> $<TARGET_FILE:runtime-probe>)
