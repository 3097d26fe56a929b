# The library under stress: calls that fail, many threads, calls from callbacks, and a GPU reset.

hsalite_test_kernel(stress-plain kernels/plain.hip)
hsalite_test_kernel(stress-talk kernels/talk.hip)
hsalite_test_kernel(stress-buffered kernels/talk.hip OPTIONS -mprintf-kind=buffered -DBUFFERED)

add_library(stress-support OBJECT trial.c work.c)
target_link_libraries(stress-support PUBLIC test-support)
add_dependencies(stress-support kernel-stress-plain kernel-stress-talk kernel-stress-buffered)

set(two_gpus --gpu <target> --gpu <target>)

# A copy of the static library that calls the functions of stand_ins.c in place of the real ones.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stand_ins.c)
file(STRINGS stand_ins.c renames REGEX "^STAND_IN")
list(TRANSFORM renames REPLACE "^[^,]*, ([a-z0-9_]+).*" "--redefine-sym=\\1=stand_in_\\1")
set(archive ${PROJECT_BINARY_DIR}/lib/libhsalite.a)
set(copy ${CMAKE_CURRENT_BINARY_DIR}/libhsalite-failing.a)
add_custom_command(OUTPUT ${copy} DEPENDS hsalite-static ${archive} stand_ins.c VERBATIM
  COMMAND ${CMAKE_OBJCOPY} ${renames} ${archive} ${copy})

pkg_check_modules(STATIC_NEEDS REQUIRED IMPORTED_TARGET libelf libdrm_amdgpu)
hsalite_test_program(stress-failures
  sweep.c standard_paths.c launch_paths.c sharing_paths.c
  inject.c ledger.c stand_ins.c ${copy}
  LIBRARIES stress-support test-support ${copy} PkgConfig::STATIC_NEEDS)
target_include_directories(stress-failures PRIVATE ${PROJECT_SOURCE_DIR}) # for kfd/abi.h
target_include_directories(stress-failures SYSTEM PRIVATE ${HSALITE_DRM_INCLUDE_DIRS})
hsalite_gpu_test(failures COMMAND $<TARGET_FILE:stress-failures>
  TARGETS gfx1102 SIMULATOR ${two_gpus} NO_PROFILES)
# The paths that differ with an old driver and without PCIe atomics.
hsalite_gpu_test(failures/old-machine
  COMMAND $<TARGET_FILE:stress-failures> start handlers async buffered
  TARGETS gfx906 SIMULATOR ${two_gpus} --linux 6.1 --no-pcie-atomics --small-bar NO_PROFILES)
# Locks at a second address, and scratch that is only lent.
hsalite_gpu_test(failures/other-ways COMMAND $<TARGET_FILE:stress-failures> memory scratch
  TARGETS gfx1102 SIMULATOR ${two_gpus} --no-svm NO_PROFILES
  ENVIRONMENT HSA_SCRATCH_SINGLE_LIMIT=0)
# With junk in its registers, a wave that the debugger sends astray faults.
hsalite_gpu_test(failures/chaos COMMAND $<TARGET_FILE:stress-failures> debugger
  TARGETS gfx906 SIMULATOR ${two_gpus} --chaos 11 NO_PROFILES)
hsalite_unsanitized_tests("^failures/(old-machine|chaos)"
  "the run on gfx1102 has nearly the same paths")

hsalite_test_program(stress-threads threads.c LIBRARIES stress-support test-support hsalite)
hsalite_gpu_test(threads COMMAND $<TARGET_FILE:stress-threads> 1)
hsalite_gpu_test(threads/chaos COMMAND $<TARGET_FILE:stress-threads> 2
  SIMULATOR --chaos 1 NO_PROFILES)

hsalite_test_program(stress-callbacks callbacks.c callers.c
  LIBRARIES stress-support test-support hsalite)
hsalite_gpu_test(callbacks COMMAND $<TARGET_FILE:stress-callbacks>
  TARGETS gfx1102 SIMULATOR ${two_gpus} NO_PROFILES)

hsalite_test_program(stress-reset reset.c LIBRARIES stress-support test-support hsalite)
hsalite_gpu_test(reset COMMAND $<TARGET_FILE:stress-reset> SIMULATOR ${two_gpus})

hsalite_test_program(stress-traps traps.c
  LIBRARIES stress-support test-support hsalite ${CMAKE_DL_LIBS})
set_target_properties(stress-traps PROPERTIES ENABLE_EXPORTS ON)
hsalite_gpu_test(traps COMMAND $<TARGET_FILE:stress-traps> NO_PROFILES SIMULATOR_ONLY)
hsalite_gpu_test(traps/no-cwsr COMMAND $<TARGET_FILE:stress-traps>
  ENVIRONMENT HSALITE_TEST_NO_CWSR=1 SIMULATOR --no-cwsr NO_PROFILES)
# The gfx803 is skipped, and its firmware has no debug interface.
hsalite_gpu_test(traps/beside-an-old-gpu COMMAND $<TARGET_FILE:stress-traps> "work goes on"
  SIMULATOR --gpu gfx803 --gpu <target> NO_PROFILES)
# Nor has that of a gfx1035, which is in use.
hsalite_gpu_test(traps/beside-a-680m COMMAND $<TARGET_FILE:stress-traps> "work goes on"
  SIMULATOR --gpu <target> --gpu gfx1035 NO_PROFILES)

hsalite_threaded_tests("^(threads|callbacks|reset|traps)")
