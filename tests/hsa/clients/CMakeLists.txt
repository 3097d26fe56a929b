# Programs that were built for AMD's runtime, run without a rebuild on hsalite and on ROCr.

# The functions that such a program will not find working. This part needs no peers.
hsalite_test_program(call-by-name call_by_name.c LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(call-by-name PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(call-by-name hsa-runtime64)
hsalite_shell_tests(compatibility compatibility.sh
  $<TARGET_FILE:call-by-name> $<TARGET_FILE:hsa-runtime64>)

if(NOT HSALITE_WITH_PEERS)
  return()
endif()

add_library(witness MODULE witness.c)
set_target_properties(witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
hsalite_test_kernel(clients-twice programs/twice.hip TARGETS gfx1102)
add_custom_target(clients ALL)
add_dependencies(clients witness kernel-clients-twice hsalite-command hsalite-sim)

# client(NAME SOURCE COMMAND...): each client has a compiler of its own, and one binary for all of
# its targets. <source> in the command stands for the source file.
function(client name source)
  set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
  list(TRANSFORM ARGN REPLACE <source> ${programs}/${source} OUTPUT_VARIABLE command)
  add_custom_command(OUTPUT ${name} VERBATIM DEPENDS ${programs}/${source} ${programs}/check.h
    COMMAND ${command} -Wall -Werror -o ${name})
  add_custom_target(client-${name} DEPENDS ${name})
  add_dependencies(clients client-${name})
endfunction()

# conda-forge's HIP 6 comes without headers. Those of Debian's HIP 5 work with it.
set(hip6_libraries -L${HSALITE_PEERS}/lib -Wl,-rpath,${HSALITE_PEERS}/lib -lamdhip64)
set(hip6 clang++-19 -O2 --rocm-path=/usr --rocm-device-lib-path=${HSALITE_PEERS}/lib/amdgcn/bitcode
  <source> ${hip6_libraries})
client(hip6-features features.hip ${hip6} -lhiprtc --offload-arch=gfx906,gfx1100,gfx1102)
client(hip6-hello hello.hip ${hip6} --offload-arch=gfx1102)
client(hip6-buffered hello.hip ${hip6} --offload-arch=gfx1102 -mprintf-kind=buffered -DNDEBUG)
client(hip6-spare spare.hip ${hip6} --offload-arch=gfx1102)
client(hip6-spare.so spare.hip ${hip6} --offload-arch=gfx1102 -shared -fPIC)
client(libamdhip64-newer.so newer-hip.map cc -shared -xc /dev/null -Wl,--version-script=<source>)
client(plug-in-host plug_in_host.c cc <source>)
# For tests/tools/debugger.
client(hip6-debugged hello.hip ${hip6} -g --offload-arch=gfx906,gfx942,gfx1102)
client(hip5-hello hello.hip hipcc -O2 --offload-arch=gfx906 <source>)

set(together c++ -D__HIP_PLATFORM_AMD__ -I${PROJECT_SOURCE_DIR}/include -x c++ <source> -x none
  -Wl,--no-as-needed ${hip6_libraries} -Wl,-rpath,$<TARGET_FILE_DIR:hsalite>)
client(together together.hip ${together} $<TARGET_FILE:hsalite>)
client(together-rocr-first together.hip ${together} -lhsa-runtime64 $<TARGET_FILE:hsalite>)
add_dependencies(client-together hsalite)
add_dependencies(client-together-rocr-first hsalite)

# GCC 12's table of offloaded functions is not position-independent.
set(gcc gcc-12 -O2 -no-pie -foffload=amdgcn-amdhsa -foffload-options=-march=gfx906 <source>)
client(gcc-openmp openmp.c ${gcc} -fopenmp)
client(gcc-openmp-sharing openmp_sharing.c ${gcc} -fopenmp)
client(gcc-openacc openacc.c ${gcc} -fopenacc)

set(libomp ${HSALITE_PEERS}/debian/usr/lib/llvm-19/lib)
client(llvm-openmp openmp.c clang-19 -O2 -fopenmp --offload-arch=gfx906,gfx1100 -nogpulib <source>
  ${libomp}/libomptarget.devicertl.a -L${libomp} -Wl,-rpath,${libomp})

foreach(script hip offload rocminfo)
  hsalite_shell_tests(${script} ${script}.sh ${CMAKE_CURRENT_BINARY_DIR} ${HSALITE_PEERS})
endforeach()
