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
runtime_kernel(launch-whole-blocks launch.hip -foffload-uniform-block)
runtime_kernel(constructed constructed.hip -fgpu-allow-device-init)
runtime_kernel(local local.cl)
runtime_kernel(talk talk.hip)
runtime_kernel(talk-O0 talk.hip -O0)
runtime_kernel(talk-buffered talk.hip -mprintf-kind=buffered -DNDEBUG)
runtime_kernel(talk-buffered-v4-assert talk.hip -mprintf-kind=buffered -mcode-object-version=4)
runtime_kernel(talk-opencl talk.cl -Wno-format-extra-args)
runtime_kernel(long-record long_record.ll)
runtime_kernel(calling calling.hip)
runtime_kernel(scribbling scribbling.hip)

add_library(runtime-fixture OBJECT fixture.c output.c)
target_link_libraries(runtime-fixture PUBLIC test-support hsalite)

# runtime_test(NAME [KEYWORD OF hsalite_gpu_test...])
function(runtime_test name)
  hsalite_test_program(runtime-${name} ${name}.c LIBRARIES runtime-fixture test-support hsalite)
  add_dependencies(runtime-${name} runtime-kernels)
  hsalite_gpu_test(${name} COMMAND $<TARGET_FILE:runtime-${name}> ${ARGN})
endfunction()

runtime_test(launch)
# With a read index that lags, the packet that wants scratch is not the one at the index.
hsalite_gpu_test(launch/stale-index COMMAND $<TARGET_FILE:runtime-launch>
  SIMULATOR --vary stale-index NO_PROFILES)
runtime_test(services)
runtime_test(own_packets)
runtime_test(two_gpus SIMULATOR --gpu <target> --gpu <target>)
runtime_test(scribbles UNSAFE_ON_HARDWARE)
runtime_test(failures UNSAFE_ON_HARDWARE)
runtime_test(no_queues TARGETS gfx1102 NO_PROFILES UNSAFE_ON_HARDWARE)
runtime_test(refusal SIMULATOR --no-pcie-atomics NO_PROFILES)
hsalite_threaded_tests("^(launch|services|failures|two_gpus)/")
hsalite_quick_tests("^(launch|services|failures|refusal)/"
  runtime-launch runtime-services runtime-failures runtime-refusal)

hsalite_shell_tests(run run.sh)
hsalite_shell_tests(files files.sh $<TARGET_FILE:tools-load-module>)

# Each device library with each compiler that can read it, in each version that this can produce.
set(builds)
function(library_build name versions)
  foreach(version IN LISTS versions)
    hsalite_test_kernel(runtime-${name}-v${version} kernels/library.hip
      TARGETS ${HSALITE_MAIN_TARGETS} OPTIONS -w -mcode-object-version=${version} ${ARGN})
    add_dependencies(runtime-libraries kernel-runtime-${name}-v${version})
    list(APPEND builds ${name}-v${version})
  endforeach()
  set(builds ${builds} PARENT_SCOPE)
endfunction()

hsalite_test_program(runtime-libraries libraries.c LIBRARIES runtime-fixture test-support hsalite)
if(HSALITE_HAS_CLANG_15)
  library_build(debian-clang-15 "3;4;5" --clang clang-15)
endif()
library_build(debian "4;5;6")
if(HSALITE_WITH_PEERS)
  library_build(6.4.3 "4;5;6" --device-libs ${HSALITE_PEERS})
endif()
hsalite_gpu_test(libraries COMMAND $<TARGET_FILE:runtime-libraries> ${builds}
  TARGETS ${HSALITE_MAIN_TARGETS} UNSAFE_ON_HARDWARE)

pkg_check_modules(STATIC_NEEDS REQUIRED IMPORTED_TARGET libelf libdrm_amdgpu)
hsalite_test_program(runtime-probe probe.c
  LIBRARIES ${PROJECT_BINARY_DIR}/lib/libhsalite.a PkgConfig::STATIC_NEEDS)
target_include_directories(runtime-probe PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(runtime-probe hsalite-static)
hsalite_test_program(runtime-environment environment.c LIBRARIES test-support)
hsalite_host_test(environment
  COMMAND $<TARGET_FILE:runtime-environment> $<TARGET_FILE:runtime-probe>)
