# Installs the library. Nothing in the tree names the prefix, so it can be moved; that is also why
# libraries go to lib/ on every distribution. sim/ and tools/ install their own files.

install(TARGETS hsalite EXPORT hsalite DESTINATION lib INCLUDES DESTINATION include include/hsalite)
install(FILES ${PROJECT_BINARY_DIR}/lib/libhsalite.a DESTINATION lib)

# What has one of AMD's names goes below hsalite/, where it cannot replace a file of ROCm.
install(TARGETS hsa-runtime64 DESTINATION lib/hsalite)
install(DIRECTORY include/hsalite/ include/hsa DESTINATION include/hsalite)

configure_file(cmake/hsalite.pc.in hsalite.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hsalite.pc DESTINATION lib/pkgconfig)

# The shared library's users need no other package, so the exported target is the whole config.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(hsalite-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT hsalite NAMESPACE hsalite:: FILE hsalite-config.cmake DESTINATION lib/cmake/hsalite)
install(FILES ${PROJECT_BINARY_DIR}/hsalite-config-version.cmake DESTINATION lib/cmake/hsalite)
