# hsalite-cc and its headers, laid out in the build tree as they are once installed.

configure_file(../hsalite-cc ${PROJECT_BINARY_DIR}/bin/hsalite-cc COPYONLY)
install(PROGRAMS ../hsalite-cc DESTINATION bin)

file(GLOB_RECURSE support RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.awk *.c *.h *.sh
  include/c*)
foreach(file IN LISTS support)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/hsalite/cc/${file} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/hsalite/cc DESTINATION share/hsalite)
