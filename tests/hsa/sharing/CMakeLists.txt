# Virtual memory, dmabufs, IPC and SVM, in the standard API. A group of tests runs on hsalite and,
# if ROCr 6.3.3 has its calls, on that as the control.

set(hsalite_environment
  HSALITE_TEST_RUNTIME=hsalite LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/lib/hsalite)
# Otherwise its IPC uses ioctls that Linux never had.
set(rocr_environment
  HSALITE_TEST_RUNTIME=rocr LD_LIBRARY_PATH=${HSALITE_PEERS}/lib HSA_ENABLE_IPC_MODE_LEGACY=0)

hsalite_test_program(sharing main.c partner.c sharing.c ../workloads/workload.c
  absent.c dmabuf.c ipc_memory.c ipc_signals.c lifecycle.c rights.c svm.c threads.c two_gpus.c
  virtual.c xnack.c LIBRARIES api-common test-support hsa-runtime64 ${CMAKE_DL_LIBS})
target_include_directories(sharing SYSTEM PRIVATE ${HSALITE_DRM_INCLUDE_DIRS})
# A RUNPATH yields to LD_LIBRARY_PATH, and the control lacks some of the functions.
target_link_options(sharing PRIVATE LINKER:--enable-new-dtags LINKER:-z,lazy)
add_dependencies(sharing api-kernels)

# on_hsalite(GROUP[/VARIANT] [KEYWORD OF hsalite_gpu_test...]), and likewise on_rocr
function(on_hsalite name)
  string(REGEX REPLACE "/.*" "" group ${name})
  hsalite_gpu_test(${name}/hsalite COMMAND $<TARGET_FILE:sharing> ${group}
    ENVIRONMENT ${hsalite_environment} ${ARGN})
endfunction()

function(on_rocr group)
  if(HSALITE_WITH_PEERS)
    hsalite_gpu_test(${group}/rocr COMMAND $<TARGET_FILE:sharing> ${group} NO_PROFILES
      ENVIRONMENT ${rocr_environment} ${ARGN})
  endif()
endfunction()

set(two_gpus SIMULATOR --gpu <target> --gpu <target>)
# What these test is the same for every GPU, so a few chaos seeds below stand for the profile's.
set(new_driver NOT_IN linux-6.1 chaos)
set(main_targets TARGETS ${HSALITE_MAIN_TARGETS})

on_hsalite(virtual ${new_driver})
on_hsalite(rights ${main_targets} ${new_driver} UNSAFE_ON_HARDWARE)
on_hsalite(dmabuf NOT_IN chaos)
on_hsalite(ipc-memory ${new_driver})
on_hsalite(ipc-signals ${new_driver})
on_hsalite(two-gpus ${main_targets} ${two_gpus} ${new_driver})
on_hsalite(svm HSA_XNACK=0 NOT_IN chaos)
# These take a cooperative queue, which a gfx1036 lacks.
on_hsalite(threads NO_PROFILES NOT_IN linux-6.1 NOT_ON gfx1036)
on_hsalite(lifecycle NO_PROFILES NOT_IN linux-6.1 NOT_ON gfx1036)

foreach(group virtual dmabuf ipc-memory ipc-signals svm)
  on_rocr(${group} TARGETS gfx906)
endforeach()
on_rocr(rights TARGETS gfx906 UNSAFE_ON_HARDWARE)
on_rocr(two-gpus TARGETS gfx906 ${two_gpus})

# The level plain builds no kernel for this GPU.
if(gfx90a IN_LIST HSALITE_TARGETS)
  on_hsalite(xnack HSA_XNACK=1 TARGETS gfx90a NO_PROFILES)
  on_rocr(xnack HSA_XNACK=1 TARGETS gfx90a)
endif()

# variant(GROUP/VARIANT TARGET OPTION...): on a machine that every level must see.
function(variant name target)
  on_hsalite(${name} TARGETS ${target} NO_PROFILES SIMULATOR ${ARGN})
endfunction()

variant(absent gfx906 --linux 6.1 --no-svm)
variant(virtual/late-tables gfx1102 --linux 7.3 --vary late-tables)
variant(rights/late-tables gfx906 --linux 7.3 --vary late-tables)
variant(virtual/late-tables-6.12 gfx906 --vary late-tables)
variant(two-gpus/no-peers gfx1102 --small-bar --gpu <target> --gpu <target>)
variant(ipc-signals/no-atomics gfx1102 --no-pcie-atomics)

set(seeds 1)
if(HSALITE_TEST_LEVEL STREQUAL "full")
  set(seeds 1 2 3 4)
endif()
foreach(seed IN LISTS seeds)
  foreach(group virtual dmabuf ipc-memory ipc-signals svm threads)
    _hsalite_pick(target "${HSALITE_MAIN_TARGETS}" ${seed})
    variant(${group}/chaos-${seed} ${target} --linux 7.3 --chaos ${seed})
  endforeach()
endforeach()

hsalite_threaded_tests("^(threads|ipc-signals|svm)/hsalite/")
