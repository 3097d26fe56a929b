# hsalite-sim --check on whole HIP programs. Each file of programs/ has one planted bug, and is its
# own corrected twin with -DFIXED. judge.py says how a program states what must be found.

if(NOT HSALITE_WITH_PEERS)
  return()
endif()

# HIP's headers take seconds to compile, so all programs go into one binary, each in a namespace.
file(GLOB programs CONFIGURE_DEPENDS programs/*.hip)
set(all_programs "#include \"${CMAKE_CURRENT_SOURCE_DIR}/programs/arrays.h\"\n#include <string.h>\n")
set(choices "")
foreach(twin planted fixed)
  if(twin STREQUAL "fixed")
    string(APPEND all_programs "#define FIXED\n")
  endif()
  foreach(program IN LISTS programs)
    cmake_path(GET program STEM name)
    string(APPEND all_programs "namespace ${twin}::${name} {\n#include \"${program}\"\n}\n")
    string(APPEND choices
      "if (!strcmp(argv[1], \"${twin}/${name}\")) return ${twin}::${name}::main();\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT all.hip CONTENT "${all_programs}int main(int, char **argv)\n{\n${choices}return 2;\n}\n")

# planted_build(NAME GPU OPTION...)
function(planted_build name gpu)
  add_custom_command(OUTPUT ${name} VERBATIM
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/all.hip ${programs} programs/arrays.h
    COMMAND ${HSALITE_BIN}/hsalite-cc --program --gpu ${gpu} -g -Wno-unused-result ${ARGN}
      ${CMAKE_CURRENT_BINARY_DIR}/all.hip -o ${name})
  add_custom_target(planted-${name} ALL DEPENDS ${name})
  add_dependencies(planted-${name} hsa-runtime64)
endfunction()

# planted_test(NAME BUILD GPU OPTION...): the options are those of judge.py.
function(planted_test name build gpu)
  hsalite_host_test(${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/judge.py --gpu ${gpu} ${ARGN}
    ${HSALITE_BIN}/hsalite-sim ${CMAKE_CURRENT_BINARY_DIR}/${build})
endfunction()

if(HSALITE_TEST_LEVEL STREQUAL "all")
  set(builds gfx906-O2 gfx1102-O2 gfx1201-O0)
else()
  # The last three have fences of their own.
  set(builds gfx906-O0 gfx906-O2 gfx1102-O0 gfx1102-O2 gfx1201-O0 gfx1201-O2
    gfx90a-O2 gfx942-O2 gfx1030-O2)
  planted_build(hip5 gfx906 --hip /usr)
  planted_test(hip5 hip5 gfx906)
endif()
list(LENGTH builds count)
foreach(build IN LISTS builds)
  string(REGEX MATCH "(.*)-(.*)" matched ${build})
  set(gpu ${CMAKE_MATCH_1})
  set(level ${CMAKE_MATCH_2})
  list(FIND builds ${build} index)
  planted_build(${build} ${gpu} --hip ${HSALITE_PEERS} -${level})
  if(HSALITE_TEST_LEVEL STREQUAL "all")
    planted_test(${gpu}/${level} ${build} ${gpu} --level ${level} --share ${index}/${count})
  else()
    planted_test(${gpu}/${level} ${build} ${gpu} --level ${level})
    planted_test(${gpu}/${level}/chaos ${build} ${gpu} --level ${level} --chaos ${index})
  endif()
endforeach()

hsalite_unsanitized_tests(. "they run HIP")
