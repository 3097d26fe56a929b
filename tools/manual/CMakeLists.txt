# Man pages and bash completion, made from what the built commands print for --help.

# On some kernels a program with ThreadSanitizer starts only under setarch, and a sanitized build is
# not for installing.
if(HSALITE_SANITIZER)
  return()
endif()
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man pages or completion: in a cross build they need "
    "CMAKE_CROSSCOMPILING_EMULATOR, to run the commands")
  return()
endif()

# The build tree has the installed layout, so man finds the pages when build/bin is on PATH.
set(share ${PROJECT_BINARY_DIR}/share)
set(emulator)
if(CMAKE_CROSSCOMPILING)
  set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()

# Only the built hsalite knows its subcommands, so the file that is written last stands for all.
add_custom_command(OUTPUT ${share}/bash-completion/completions/hsalite
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/generate.sh ${PROJECT_VERSION}
    $<TARGET_FILE_DIR:hsalite-command> ${share} ${emulator}
  DEPENDS hsalite-command hsalite-sim ${PROJECT_BINARY_DIR}/bin/hsalite-cc
    generate.sh help.awk pages.awk completion.awk completion.sh
  COMMENT "Generating the man pages and the completion" VERBATIM)
add_custom_target(hsalite-manual ALL DEPENDS ${share}/bash-completion/completions/hsalite)

install(DIRECTORY ${share}/man ${share}/bash-completion DESTINATION share)
