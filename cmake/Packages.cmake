# The installed tree as an archive and as a Debian package.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The hsalite developers")
set(CPACK_PACKAGE_DESCRIPTION "The library, the hsalite command, hsalite-cc and a GPU simulator.")
set(CPACK_PACKAGE_FILE_NAME hsalite-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6, libelf1, libdrm2, libdrm-amdgpu1, zlib1g, libzstd1, libdw1, libedit2")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19 | clang (>= 1:19), lld-19 | lld (>= 1:19), \
rocm-device-libs | rocm-device-libs-21 | rocm-device-libs-17")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-15, lld-15, libllvm19, libelf-dev, libdrm-dev, python3")
include(CPack)
