# The course in samples/: each page's commands are run, and must print what the page shows.

hsalite_unsanitized_tests(. "they run clang and Python inside the simulator")
hsalite_shell_tests(pages pages.sh)

# What a lesson cannot do without. Its page says so.
set(needs_atomics 00-hello 09-printf)
set(needs_debug_mode 10-traps 11-debugger)
set(needs_hip 13-hip-program)
# With a GPU named, these show addresses or counts of the code that clang 19 generates.
set(needs_llvm_19 10-traps 11-debugger 15-faster)
# These must get no finding from hsalite-sim --check. At the level full, all must but the one
# whose subject is bugs.
set(always_checked 03-packet 08-scratch 09-printf)

function(lesson_tests page)
  cmake_path(GET page PARENT_PATH folder)
  cmake_path(GET folder FILENAME lesson)
  set(check ${CMAKE_CURRENT_SOURCE_DIR}/check-page ${PROJECT_BINARY_DIR})

  if(lesson IN_LIST needs_atomics)
    set(caution NOT_IN no-pcie-atomics)
  elseif(lesson IN_LIST needs_debug_mode)
    set(caution NOT_IN linux-6.1 UNSAFE_ON_HARDWARE)
  elseif(lesson IN_LIST needs_hip)
    if(NOT HSALITE_WITH_PEERS)
      return()
    endif()
    set(caution TARGETS gfx906 gfx1102 gfx1201 NO_PROFILES ENVIRONMENT HSALITE_HIP=${HSALITE_PEERS})
    # Its program exits at a refused launch, and so leaves its buffers.
    set(when_checked --waive leak ENVIRONMENT HSALITE_HIP=${HSALITE_PEERS})
  endif()
  hsalite_gpu_test(${lesson} COMMAND ${check} any-gpu ${page} ${caution})

  if(lesson IN_LIST always_checked
     OR (HSALITE_TEST_LEVEL STREQUAL "full" AND NOT lesson STREQUAL "14-finding-bugs"))
    hsalite_gpu_test(${lesson}/checked COMMAND ${check} any-gpu ${page} TARGETS gfx1102 NO_PROFILES
      SIMULATOR --check ${when_checked})
  endif()

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(STRINGS ${page} named_gpus REGEX "^\\$ .*(hsalite-sim|--gpu)")
  if(named_gpus AND (HSALITE_LLVM_VERSION EQUAL 19 OR NOT lesson IN_LIST needs_llvm_19))
    hsalite_host_test(${lesson}/named-gpus COMMAND ${check} named-gpu ${page})
  endif()
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*/README.md)
foreach(page IN LISTS pages)
  lesson_tests(${page})
endforeach()
