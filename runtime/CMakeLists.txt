add_library(hsalite-runtime OBJECT
  base/api.c base/error.c base/log.c base/name_list.c base/registry.c base/settings.c base/status.c
  base/thread.c
  agent/agent.c agent/isa.c agent/pool.c agent/trap_handler.c
  memory/buffer_cache.c memory/memory.c memory/pointer_info.c
  signal/group.c signal/service_thread.c signal/signal.c signal/value.c signal/wait.c
  signal/worker.c
  queue/control.c queue/failure.c queue/fault.c queue/profiling.c queue/queue.c queue/scratch.c
  queue/submit.c
  copy/async_copy.c copy/blit.c copy/copy.c copy/sdma.c copy/sdma_ring.c
  code/executable.c code/legacy.c code/link_map.c code/loader_extension.c code/metadata.c
  code/places.c code/reader.c code/symbol.c code/uri.c
  hostcall/buffered.c hostcall/format.c hostcall/heap.c hostcall/hostcall.c
  hostcall/kernarg_hidden.c hostcall/printf.c hostcall/records.c hostcall/refusal.c
  hostcall/services.c
  system/agent_info.c system/caches.c system/init.c system/system.c system/unimplemented.c
  launch/gpu.c launch/kernarg.c launch/launch.c launch/module.c
  inspect/report.c inspect/report_kernels.c inspect/report_page.c inspect/report_wave.c
  inspect/waves.c
  observe/packets.c observe/timeline.c
  debug/breakpoints.c debug/control.c debug/displace.c debug/events.c debug/session.c debug/state.c
  debug/stops.c debug/watchpoints.c)
target_include_directories(hsalite-runtime PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(hsalite-runtime PRIVATE HSALITE_VERSION="${PROJECT_VERSION}")

set(parts hsalite-gpu hsalite-kfd hsalite-loader hsalite-trap hsalite-runtime)
foreach(part IN LISTS parts)
  # Nothing may replace one of our functions for our own calls, so the compiler may inline them.
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
  list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()

# The driver takes one set of files per process, so the library must outlive any dlclose.
add_library(hsalite SHARED)
add_library(hsalite::hsalite ALIAS hsalite)
target_link_libraries(hsalite PRIVATE ${parts})
target_include_directories(hsalite INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(hsalite PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hsalite PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# One object with only the API left global, so that our inner names cannot clash with a program's.
set(archive ${PROJECT_BINARY_DIR}/lib/libhsalite.a)
add_custom_command(OUTPUT ${archive} DEPENDS ${parts} ${objects} COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o hsalite.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --wildcard -G hsa_* -G hsalite_* -G _amdgpu_r_debug hsalite.o
  COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
  COMMAND ${CMAKE_AR} rcs ${archive} hsalite.o)
add_custom_target(hsalite-static ALL DEPENDS ${archive})

# AMD's SONAME is an ELF filter: it has the names, and the dynamic linker takes each definition from
# libhsalite.so. A process that reaches the runtime by both names therefore still has only one.
add_custom_command(OUTPUT filter.c DEPENDS hsalite filter.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:hsalite> -DOUTPUT=filter.c
    -P ${CMAKE_CURRENT_SOURCE_DIR}/filter.cmake)
add_library(hsa-runtime64 SHARED ${CMAKE_CURRENT_BINARY_DIR}/filter.c)
target_include_directories(hsa-runtime64 INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(hsa-runtime64 PRIVATE -Wl,-F,$<TARGET_SONAME_FILE_NAME:hsalite>
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1 EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)
