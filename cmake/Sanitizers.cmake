# A build with HSALITE_SANITIZER instruments everything in it, the simulator too.

set(HSALITE_SANITIZER "" CACHE STRING "address, which includes undefined, or thread; needs clang")
if(NOT HSALITE_SANITIZER)
  return()
endif()

# With dead stripping, a program that links libhsalite.a would register its globals twice.
set(checks_of_address -fsanitize=address,undefined -fno-sanitize-recover=all
  -fno-sanitize-address-globals-dead-stripping)
set(checks_of_thread -fsanitize=thread)
set(checks ${checks_of_${HSALITE_SANITIZER}})
if(NOT checks OR NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "HSALITE_SANITIZER is ${HSALITE_SANITIZER} and the compiler is "
    "${CMAKE_C_COMPILER_ID}, but they must be address or thread, and Clang.")
endif()

# Enough to run the tests quickly, with assertions on and with whole stacks in a report.
set(CMAKE_C_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
add_compile_options(${checks})

# The simulator is also preloaded into programs that have no sanitizer's runtime of their own, such
# as the shell, so the runtime is a shared library. The dynamic linker does not search its folder.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-resource-dir COMMAND_ERROR_IS_FATAL ANY
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB runtime_folders LIST_DIRECTORIES true ${resources}/lib/*linux*)
list(TRANSFORM runtime_folders PREPEND LINKER:-rpath,)
add_link_options(${checks} -shared-libsan ${runtime_folders})

# There, another library's constructor could call the simulator before the sanitizer has started.
add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,sim-preload>:LINKER:-z,initfirst>")
