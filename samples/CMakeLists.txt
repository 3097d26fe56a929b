# The samples, in build/samples. The host programs need only a C compiler.

foreach(name hello_printf profile trace vector_add)
  add_executable(sample-${name} ${name}.c)
  target_link_libraries(sample-${name} PRIVATE hsalite::hsalite)
  set_target_properties(sample-${name} PROPERTIES OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# The kernels are for the GPU that hsalite-cc picks: this machine's, or else the simulator's.
set(compiler ${PROJECT_BINARY_DIR}/bin/hsalite-cc)
foreach(part clang linker device-libs)
  execute_process(COMMAND ${compiler} --which ${part} RESULT_VARIABLE is_missing
    OUTPUT_QUIET ERROR_QUIET)
  if(is_missing)
    message(STATUS "The samples' kernels are not built: hsalite-cc finds no ${part}")
    return()
  endif()
endforeach()

foreach(name hello hot_loop vector_add)
  add_custom_command(OUTPUT ${name}.co DEPENDS ${name}.hip vector_add.h ${compiler} VERBATIM
    COMMAND ${compiler} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.hip -o ${name}.co)
endforeach()
add_custom_target(sample-kernels ALL DEPENDS hello.co hot_loop.co vector_add.co)
