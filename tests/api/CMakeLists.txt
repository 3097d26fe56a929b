# Programs in the standard API. Each binary runs on hsalite and, as the control, on AMD's runtime.

# The kernels

function(api_kernel name source)
  hsalite_test_kernel(api-${name} kernels/${source} ${ARGN} OPTIONS -nogpulib
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/arguments.h
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels/device.h)
  add_dependencies(api-kernels kernel-api-${name})
endfunction()

set(gfx11_targets ${HSALITE_TARGETS})
list(FILTER gfx11_targets INCLUDE REGEX "^gfx11")
set(v3_targets ${HSALITE_TARGETS})
list(REMOVE_ITEM v3_targets gfx942) # newer than the last clang that writes V3

add_custom_target(api-kernels)
api_kernel(compute compute.c)
api_kernel(compute-O0 compute.c OPTIONS -O0)
api_kernel(compute-wave64 compute.c OPTIONS -mwavefrontsize64 TARGETS ${gfx11_targets})
api_kernel(small small.c)
api_kernel(small-2000 small.c OPTIONS -DADDEND=2000)
api_kernel(small-stripped small.c OPTIONS -Wl,--strip-all)
api_kernel(small-v3 small.c OPTIONS -mcode-object-version=3 TARGETS ${v3_targets})
api_kernel(small-v3-no-ecc small.c OPTIONS -mcode-object-version=3 --gpu gfx906:sramecc-
  TARGETS gfx906)
api_kernel(small-v4 small.c OPTIONS -mcode-object-version=4)
api_kernel(small-v6 small.c OPTIONS -mcode-object-version=6)
api_kernel(small-generic small.c TARGETS gfx9-generic gfx11-generic)

# The programs. They name the runtime by its SONAME, and LD_LIBRARY_PATH picks one.

if(TARGET hsa-runtime64)
  set(runtime hsa-runtime64)
  list(APPEND runtimes hsalite)
elseif(HSALITE_WITH_PEERS)
  set(runtime ${HSALITE_PEERS}/lib/libhsa-runtime64.so.1)
else()
  return()
endif()
if(HSALITE_WITH_PEERS)
  list(APPEND runtimes rocr)
endif()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/sim/CMakeLists.txt)
  set(runtimes)
endif()

set(hsalite_environment
  HSALITE_TEST_RUNTIME=hsalite LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib/hsalite)
# ROCr finds the symbols of a stripped object only with LOADER_USE_DYNSYM.
set(rocr_environment
  HSALITE_TEST_RUNTIME=rocr LD_LIBRARY_PATH=${HSALITE_PEERS}/lib LOADER_USE_DYNSYM=1)

add_library(api-common OBJECT common.c)
target_link_libraries(api-common PUBLIC test-support)

function(api_program name)
  hsalite_test_program(api-${name} ${ARGN} LIBRARIES api-common test-support ${runtime})
  # A RUNPATH yields to LD_LIBRARY_PATH; an RPATH would not.
  target_link_options(api-${name} PRIVATE LINKER:--enable-new-dtags)
  add_dependencies(api-${name} api-kernels)
endfunction()

function(api_test name)
  api_program(${name} ${ARGN})
  foreach(on IN LISTS runtimes)
    hsalite_gpu_test(api-${name}/${on} COMMAND $<TARGET_FILE:api-${name}>
      ENVIRONMENT ${${on}_environment})
  endforeach()
endfunction()

api_test(standard
  standard/main.c standard/compute.c standard/loading.c standard/queue.c standard/signal.c)
