# hsalite/source.h, on one program as several compilers and options build it.

add_library(source-rig OBJECT rig.c)
target_link_libraries(source-rig PUBLIC test-support hsalite-source)
target_compile_definitions(source-rig PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
foreach(name frames lines values)
  hsalite_test_program(source-${name} ${name}.c
    LIBRARIES source-rig runtime-fixture test-support hsalite-source)
endforeach()
add_dependencies(source-values hsalite-command)

# source_build(NAME OPTIONS TARGET...): what is not optimised also has all of its values.
function(source_build name options)
  hsalite_test_kernel(source-${name} kernels/program.hip TARGETS ${ARGN} OPTIONS -g ${options}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/kernels/program.h)
  set(programs frames)
  if("-O0" IN_LIST options AND NOT "clang-15" IN_LIST options) # which hides __shared__ variables
    list(APPEND programs values)
  endif()
  foreach(program IN LISTS programs)
    add_dependencies(source-${program} kernel-source-${name})
    hsalite_gpu_test(${program}/${name} COMMAND $<TARGET_FILE:source-${program}> TARGETS ${ARGN}
      ENVIRONMENT HSALITE_TEST_BUILD=source-${name} NO_PROFILES NOT_IN linux-6.1 UNSAFE_ON_HARDWARE)
  endforeach()
endfunction()

# Each family has its own instructions for a prologue, and gfx908 also saves registers in AGPRs.
set(unoptimised ${HSALITE_MAIN_TARGETS})
set(optimised ${HSALITE_MAIN_TARGETS})
set(later gfx1201)
if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(later gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1102 gfx1201)
  set(unoptimised ${later})
  set(optimised ${later})
  source_build(O0-wave64 "-O0;-mwavefrontsize64" gfx1030 gfx1102 gfx1201)
elseif(HSALITE_WITH_PEERS)
  set(optimised gfx942 gfx1030)
  source_build(O0-wave64 "-O0;-mwavefrontsize64" gfx1030)
endif()
source_build(O0 -O0 ${unoptimised})
source_build(O2 -O2 ${optimised})
if(HSALITE_WITH_PEERS AND HSALITE_GFX950_LLVM)
  source_build(later-O0 "-O0;--clang;${HSALITE_GFX950_LLVM}/clang" ${later})
  source_build(later-O2 "-O2;--clang;${HSALITE_GFX950_LLVM}/clang" ${later})
endif()
# The compiler of Debian 12's HIP orders its prologues differently.
if(HSALITE_WITH_PEERS AND HSALITE_HAS_CLANG_15)
  source_build(clang-15-O0 "-O0;--clang;clang-15" gfx906)
endif()

add_dependencies(source-lines kernel-source-O0)
hsalite_gpu_test(lines COMMAND $<TARGET_FILE:source-lines> TARGETS gfx906
  ENVIRONMENT HSALITE_TEST_BUILD=source-O0 NO_PROFILES)
