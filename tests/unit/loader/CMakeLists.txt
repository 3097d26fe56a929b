# The loader's tests. Only the last three go through the runtime, and need a GPU.

# Stands for every input of theirs.
add_custom_target(loader-files ALL DEPENDS ${HSALITE_KERNEL_DIR}/loader/made)

function(loader_kernel name)
  hsalite_test_kernel(loader-${name} ${ARGN})
  add_dependencies(loader-files kernel-loader-${name})
endfunction()

# files.c lists these builds too.
function(loader_test_kernels suffix)
  set(options -nogpulib ${ARGN})
  loader_kernel(shapes-${suffix} kernels/shapes.c OPTIONS ${options} -Wl,-z,undefs
    TARGETS gfx906 gfx1102)
  loader_kernel(arguments-${suffix} kernels/arguments.cl OPTIONS ${options}
    TARGETS gfx906 gfx1102)
endfunction()

foreach(version ${HSALITE_V3} 4 5 6)
  loader_test_kernels(v${version} -mcode-object-version=${version})
endforeach()
if(HSALITE_HAS_CLANG_15)
  loader_test_kernels(v5-clang15 --clang clang-15)
endif()

foreach(version ${HSALITE_V3} 5)
  loader_kernel(printing-v${version} kernels/printing.hip TARGETS gfx906
    OPTIONS -mcode-object-version=${version})
endforeach()
loader_kernel(buffered kernels/printing.hip TARGETS gfx906
  OPTIONS -mprintf-kind=buffered)
loader_kernel(wave64 kernels/arguments.cl TARGETS gfx1102
  OPTIONS -nogpulib -mwavefrontsize64 -cl-uniform-work-group-size -cl-kernel-arg-info)
loader_kernel(generic kernels/arguments.cl TARGETS gfx9-generic gfx11-generic
  OPTIONS -nogpulib)
loader_kernel(handmade kernels/handmade.S TARGETS gfx906 OPTIONS -DMETADATA)
loader_kernel(bare kernels/handmade.S TARGETS gfx906)
loader_kernel(large kernels/large.S)

set(folder ${HSALITE_KERNEL_DIR}/loader)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/made VERBATIM WORKING_DIRECTORY ${folder}
  DEPENDS make-files kernels/shapes.c kernels/arguments.cl kernels/handmade.S
    ${HSALITE_BIN}/hsalite-cc
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-files ${HSALITE_BIN}/hsalite-cc
  COMMAND ${CMAKE_COMMAND} -E touch made)

add_library(loader-test-support OBJECT files.c promises.c)
target_link_libraries(loader-test-support PUBLIC hsalite-loader PkgConfig::CMOCKA)

foreach(name target symbols image metadata msgpack refusals bundle)
  hsalite_test_program(loader-${name} test_${name}.c LIBRARIES loader-test-support hsalite-loader)
  hsalite_host_test(${name} COMMAND loader-${name})
endforeach()

hsalite_threaded_tests("^symbols")
hsalite_quick_tests("^(image|metadata|refusals|bundle)$"
  loader-files loader-image loader-metadata loader-refusals loader-bundle)

hsalite_test_program(loader-large test_large.c LIBRARIES test-support hsalite)
hsalite_gpu_test(large COMMAND $<TARGET_FILE:loader-large>)

hsalite_test_program(loader-shrinking test_shrinking.c
  LIBRARIES loader-test-support hsalite-loader hsalite ${CMAKE_DL_LIBS})
hsalite_gpu_test(shrinking COMMAND $<TARGET_FILE:loader-shrinking> TARGETS gfx906 NO_PROFILES)

hsalite_test_program(loader-limits test_limits.c LIBRARIES loader-test-support hsalite-loader hsalite)
hsalite_gpu_test(limits COMMAND $<TARGET_FILE:loader-limits> TARGETS gfx906
  SIMULATOR --skip-kernels NO_PROFILES)
hsalite_unsanitized_tests("^limits" "caps the process's memory")
