# A kernel's printf against the host's: the formatter alone, and then compiled calls on the GPU.

add_library(format-parts OBJECT ${PROJECT_SOURCE_DIR}/runtime/base/failure.c
  ${PROJECT_SOURCE_DIR}/runtime/hostcall/format.c ${PROJECT_SOURCE_DIR}/loader/error.c)
target_include_directories(format-parts PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

hsalite_test_program(test-format format.c calls.c LIBRARIES format-parts test-support)
hsalite_host_test(format COMMAND test-format)

hsalite_test_program(format-fragments fragments.c ${PROJECT_SOURCE_DIR}/runtime/hostcall/printf.c
  LIBRARIES format-parts)
hsalite_host_test(fragments COMMAND format-fragments)
hsalite_quick_tests("^(format|fragments)$" test-format format-fragments)

hsalite_test_program(format-write-kernels write_kernels.c calls.c)
hsalite_test_program(format-generated generated.c calls.c
  LIBRARIES runtime-fixture test-support hsalite)

# At -O0, since the optimiser would take minutes over so many calls.
function(generated_kernels batch ending)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${batch}.${ending})
  add_custom_command(OUTPUT ${source} VERBATIM DEPENDS format-write-kernels
    COMMAND format-write-kernels ${batch} ${source})
  hsalite_test_kernel(runtime-generated-${batch} ${source} TARGETS ${HSALITE_MAIN_TARGETS}
    OPTIONS -O0 -w ${ARGN})
  add_dependencies(format-generated kernel-runtime-generated-${batch})
endfunction()

generated_kernels(hostcall hip)
generated_kernels(buffered hip -mprintf-kind=buffered)
generated_kernels(opencl cl)
hsalite_gpu_test(generated COMMAND $<TARGET_FILE:format-generated>
  TARGETS ${HSALITE_MAIN_TARGETS} NO_PROFILES)
hsalite_unsanitized_tests("^generated" "it would take a minute, and `format` makes such calls")
