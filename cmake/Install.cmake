# The installed tree and its packages. Nothing in it names the prefix, so it can be moved; that is
# also why libraries go to lib/ on every distribution. sim/ and tools/cc/ install their own files.

install(TARGETS hsalite-command DESTINATION bin)
install(TARGETS hsalite EXPORT hsalite DESTINATION lib INCLUDES DESTINATION include include/hsalite)
install(FILES ${PROJECT_BINARY_DIR}/lib/libhsalite.a DESTINATION lib)

# What has one of AMD's names goes below hsalite/, where it cannot replace a file of ROCm.
install(TARGETS hsa-runtime64 hsalite-debugger DESTINATION lib/hsalite)
install(DIRECTORY include/hsalite/ include/hsa DESTINATION include/hsalite)

configure_file(cmake/hsalite.pc.in hsalite.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hsalite.pc DESTINATION lib/pkgconfig)

# The shared library's users need no other package, so the exported target is the whole config.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(hsalite-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hsalite NAMESPACE hsalite:: FILE hsalite-config.cmake DESTINATION lib/cmake/hsalite)
install(FILES ${PROJECT_BINARY_DIR}/hsalite-config-version.cmake DESTINATION lib/cmake/hsalite)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The hsalite developers")
set(CPACK_PACKAGE_DESCRIPTION "The library, the hsalite command, hsalite-cc and a GPU simulator.")
set(CPACK_PACKAGE_FILE_NAME hsalite-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6, libelf1, libdrm2, libdrm-amdgpu1, zlib1g, libzstd1, libdw1, libedit2")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19, lld-19, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-15, lld-15, libllvm19, libelf-dev, libdrm-dev")
include(CPack)
