# The benchmark of host-side costs. `run` builds the target bench-host; tests/hsalite/overhead uses a part.
# `run` itself builds hip_client.hip, with the hipcc of a Debian root.

# It links no runtime, and exports its wrappers so that the runtime which it opens calls them.
add_executable(hsa-measure client.c heap.c hip_measures.c measures.c meter.c waiters.c wrappers.c)
target_include_directories(hsa-measure PRIVATE ${PROJECT_SOURCE_DIR}/include)
# <linux/kfd_ioctl.h> wants a drm/drm.h, which distributions install under another name.
target_include_directories(hsa-measure SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/tests/sim/driver/include)
target_compile_definitions(hsa-measure PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(hsa-measure PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hsa-measure PROPERTIES ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(bench-host)
add_dependencies(bench-host hsa-measure hsa-runtime64 hsalite-sim)

foreach(count 1 2000 20000)
  add_custom_command(OUTPUT kernels-${count}.co DEPENDS make-kernels VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-kernels ${PROJECT_BINARY_DIR}/bin/hsalite-cc ${count}
      kernels-${count}.co)
  add_custom_target(bench-kernels-${count} DEPENDS kernels-${count}.co)
  add_dependencies(bench-host bench-kernels-${count})
endforeach()
