# The Python package. It finds the libraries from its own place, so the build tree gets a copy in
# the installed layout. With the prefix /usr, that is where Debian's Python looks.

set(packages lib/python3/dist-packages)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hsalite/*.py hsalite/py.typed)

set(copies)
foreach(file IN LISTS files)
  set(copy ${PROJECT_BINARY_DIR}/${packages}/${file})
  add_custom_command(OUTPUT ${copy} DEPENDS ${file} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${copy})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(hsalite-python ALL DEPENDS ${copies})

install(FILES ${files} DESTINATION ${packages}/hsalite)
