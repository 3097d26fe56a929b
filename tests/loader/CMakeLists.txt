# The loader's tests need no GPU and no simulator. files.c lists these builds too.
function(loader_test_kernels suffix)
  set(options -nogpulib ${ARGN})
  hsalite_test_kernel(loader-shapes-${suffix} kernels/shapes.c OPTIONS ${options} -Wl,-z,undefs
    TARGETS gfx906 gfx1102)
  hsalite_test_kernel(loader-arguments-${suffix} kernels/arguments.cl OPTIONS ${options}
    TARGETS gfx906 gfx1102)
endfunction()

foreach(version 3 4 5 6)
  loader_test_kernels(v${version} -mcode-object-version=${version})
endforeach()
loader_test_kernels(v5-clang15 --clang clang-15)

foreach(version 3 5)
  hsalite_test_kernel(loader-printing-v${version} kernels/printing.hip TARGETS gfx906
    OPTIONS -mcode-object-version=${version})
endforeach()
hsalite_test_kernel(loader-buffered kernels/printing.hip TARGETS gfx906
  OPTIONS -mprintf-kind=buffered)
hsalite_test_kernel(loader-wave64 kernels/arguments.cl TARGETS gfx1102
  OPTIONS -nogpulib -mwavefrontsize64 -cl-uniform-work-group-size -cl-kernel-arg-info)
hsalite_test_kernel(loader-generic kernels/arguments.cl TARGETS gfx9-generic gfx11-generic
  OPTIONS -nogpulib)
hsalite_test_kernel(loader-handmade kernels/handmade.S TARGETS gfx906 OPTIONS -DMETADATA)
hsalite_test_kernel(loader-bare kernels/handmade.S TARGETS gfx906)

set(folder ${HSALITE_KERNEL_DIR}/loader)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/made VERBATIM WORKING_DIRECTORY ${folder}
  DEPENDS make-files kernels/shapes.c kernels/arguments.cl ${HSALITE_BIN}/hsalite-cc
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-files ${HSALITE_BIN}/hsalite-cc
  COMMAND ${CMAKE_COMMAND} -E touch made)
add_custom_target(loader-files ALL DEPENDS ${folder}/made)

add_library(loader-test-support OBJECT files.c fuzz.c)
target_link_libraries(loader-test-support PUBLIC hsalite-loader PkgConfig::CMOCKA)

foreach(name target symbols image metadata msgpack refusals bundle)
  hsalite_test_program(loader-${name} test_${name}.c LIBRARIES loader-test-support hsalite-loader)
  hsalite_host_test(loader/${name} COMMAND loader-${name})
endforeach()
