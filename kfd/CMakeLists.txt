find_package(PkgConfig REQUIRED)
pkg_check_modules(HSALITE_DRM REQUIRED IMPORTED_TARGET libdrm_amdgpu)

add_library(hsalite-kfd OBJECT
  cpu.c debug.c device.c driver.c event.c memory.c product.c queue.c svm.c sysfs.c topology.c)
if(NOT HSALITE_MINIMAL)
  target_sources(hsalite-kfd PRIVATE dmabuf.c gem.c)
endif()
target_link_libraries(hsalite-kfd PUBLIC hsalite-gpu PkgConfig::HSALITE_DRM Threads::Threads)
