# Makes, in the current binary folder, all that follows from the list of the API's functions:
#   exports.map, filter.map  the version scripts of libhsalite.so and of libhsa-runtime64.so.1
#   filter.c                 placeholders for the second, which only the static linker ever uses
#   exports.txt              the symbols that libhsalite.a leaves global
function(hsalite_make_exports list)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} entries REGEX "^[A-Z_]+\\(")

  # Debuggers look for the variable. DW.ref.* is shared with a C++ program that links the archive.
  set(versions ROCR_1)
  set(names_of_ROCR_1 "\t_amdgpu_r_debug;\n")
  set(globals "_amdgpu_r_debug\nDW.ref.__gcc_personality_v0\n")
  set(placeholders "#include <link.h>\nstruct r_debug _amdgpu_r_debug;\n")
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "\\(([A-Z0-9_.]+), ([a-z0-9_]+)" unused "${entry}")
    set(version ${CMAKE_MATCH_1})
    set(name ${CMAKE_MATCH_2})
    list(APPEND versions ${version})
    string(APPEND names_of_${version} "\t${name};\n")
    string(APPEND globals "${name}\n")
    if(version STREQUAL "ROCR_1")
      string(APPEND placeholders "void ${name}(void);\nvoid ${name}(void) { __builtin_trap(); }\n")
    endif()
  endforeach()

  list(REMOVE_DUPLICATES versions)
  list(REMOVE_ITEM versions ROCR_1)
  set(standard "ROCR_1 {\nglobal:\n${names_of_ROCR_1}local:\n\t*;\n};\n")
  set(all "${standard}")
  foreach(version IN LISTS versions)
    string(APPEND all "${version} {\nglobal:\n${names_of_${version}}};\n")
  endforeach()
  file(CONFIGURE OUTPUT exports.map CONTENT "${all}")
  file(CONFIGURE OUTPUT filter.map CONTENT "${standard}")
  file(CONFIGURE OUTPUT filter.c CONTENT "${placeholders}")
  file(CONFIGURE OUTPUT exports.txt CONTENT "${globals}")
endfunction()
