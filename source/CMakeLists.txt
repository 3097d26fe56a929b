# libhsalite-source: lines, frames and variables. It is a library of its own because it needs libdw.

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hsalite-source SHARED ${sources})
add_library(hsalite::source ALIAS hsalite-source)
# libhsalite exports only its API, so this has its own copy of the loader, for a file's symbols.
target_link_libraries(hsalite-source
  PUBLIC hsalite PRIVATE hsalite-loader hsalite-gpu PkgConfig::LIBDW ${CMAKE_DL_LIBS} m)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(hsalite-source PRIVATE -Wl,--no-undefined-version -Wl,--version-script=${exports})
set_target_properties(hsalite-source PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  EXPORT_NAME source LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS hsalite-source EXPORT hsalite DESTINATION lib)
configure_file(hsalite-source.pc.in hsalite-source.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hsalite-source.pc DESTINATION lib/pkgconfig)
