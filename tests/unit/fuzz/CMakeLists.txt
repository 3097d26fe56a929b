# The parsers that we wrote, under damaged input. scripts/fuzz builds the same targets for libFuzzer.
option(HSALITE_LIBFUZZER "Link the fuzz targets with clang's libFuzzer" OFF)

# An archive with the inner names, from which each target takes only its parser.
set(parts hsalite-kfd hsalite-loader hsalite-trap hsalite-runtime)
add_library(fuzz-library STATIC)
target_link_libraries(fuzz-library PUBLIC ${parts})
set_target_properties(fuzz-library PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

hsalite_test_kernel(fuzz-print-hostcall kernels/print.hip TARGETS gfx1102)
hsalite_test_kernel(fuzz-print-buffered kernels/print.hip TARGETS gfx1102
  OPTIONS -mprintf-kind=buffered)
hsalite_test_kernel(fuzz-print-opencl kernels/print.cl TARGETS gfx1102)
hsalite_test_kernel(fuzz-trap kernels/trap.cl OPTIONS -nogpulib
  TARGETS gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1102 gfx1201)

# Nothing calls a part, which subscribes by itself, so this takes every object.
hsalite_test_program(fuzz-capture capture.c LIBRARIES ${parts})
target_link_options(fuzz-capture PRIVATE
  LINKER:--wrap=printer_take_fragment,--wrap=buffered_print_records,--wrap=saved_waves_visit)

# All that make-seeds needs.
add_custom_target(fuzz-sources)
add_dependencies(fuzz-sources fuzz-capture hsalite-sim loader-files kernel-fuzz-trap
  kernel-fuzz-print-hostcall kernel-fuzz-print-buffered kernel-fuzz-print-opencl)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
hsalite_host_test(seeds
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-seeds ${PROJECT_BINARY_DIR} ${seeds})
hsalite_test_properties("^seeds$" FIXTURES_SETUP fuzz-seeds)

hsalite_test_program(fuzz-findings findings.c LIBRARIES hsalite-trap)
hsalite_host_test(findings COMMAND fuzz-findings)

# Both are always compiled, so that lint sees them.
add_library(fuzz-libfuzzer OBJECT libfuzzer.c)
target_link_libraries(fuzz-libfuzzer PRIVATE loader-test-support)
add_library(fuzz-mutations OBJECT mutations.c)
target_link_libraries(fuzz-mutations PRIVATE loader-test-support)

foreach(target code_object metadata bundle compressed printf topology saved_waves npy cxx_name core)
  hsalite_test_program(fuzz-${target} ${target}.c LIBRARIES loader-test-support fuzz-library)
  if(HSALITE_LIBFUZZER)
    target_link_libraries(fuzz-${target} PRIVATE fuzz-libfuzzer -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz-${target} PRIVATE fuzz-mutations)
    hsalite_host_test(${target} COMMAND fuzz-${target} ${seeds}/${target})
    hsalite_test_properties("^${target}$" FIXTURES_REQUIRED fuzz-seeds)
  endif()
endforeach()
target_sources(fuzz-npy PRIVATE ${PROJECT_SOURCE_DIR}/tools/data/npy.c)
target_sources(fuzz-compressed PRIVATE
  ${PROJECT_SOURCE_DIR}/tools/messages.c ${PROJECT_SOURCE_DIR}/tools/report.c)
target_link_libraries(fuzz-compressed PRIVATE hsalite-decompress m)
