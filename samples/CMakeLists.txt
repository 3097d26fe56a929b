# The lessons' programs, in build/samples. They need only a C compiler: each lesson's page shows
# how to compile its kernels.

# sample(SOURCE [LIBRARY...]): the CMake target is sample-NAME.
function(sample source)
  cmake_path(GET source STEM name)
  add_executable(sample-${name} ${source})
  target_link_libraries(sample-${name} PRIVATE ${ARGN})
  set_target_properties(sample-${name} PROPERTIES OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

sample(00-hello/hello_printf.c hsalite::hsalite)
sample(01-topology/topology.c)
sample(02-ioctls/ioctls.c)
target_include_directories(sample-ioctls PRIVATE 02-ioctls)
sample(03-packet/vector_add.c hsalite::hsalite)
sample(04-signals/signals.c hsalite::hsalite)
sample(05-descriptors/descriptors.c hsalite::hsalite PkgConfig::LIBELF)
sample(07-wave-size/waves.c hsalite::hsalite)
sample(08-scratch/scratch.c hsalite::hsalite)
sample(09-printf/hostcall.c hsalite::hsalite)
sample(10-traps/traps.c hsalite::hsalite)
sample(11-debugger/meddle.c hsalite::hsalite)
sample(11-debugger/profile.c hsalite::hsalite)
sample(11-debugger/trace.c hsalite::hsalite)
sample(11-debugger/unwind.c hsalite::source)
